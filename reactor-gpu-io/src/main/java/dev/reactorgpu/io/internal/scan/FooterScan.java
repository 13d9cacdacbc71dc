package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.io.internal.filter.RowFilter;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Reads some columns of the row groups that a {@link DatasetFooters} found. Unlike a source, it may emit no table. */
public final class FooterScan {
    /** Below this, a call of cuDF's decoder is mostly its fixed cost. */
    private static final long SMALLEST_BATCH = 32 * Sizes.MIB;

    private static final int GROUPS_FOR_THREAD = 64;

    /** Where the first rows will rule out most others, so many row groups are read at a time, and then all the rest. */
    private static final List<Integer> SLOW_START = List.of(1, 2, 8);

    private final ProjectedScan projected;
    private final ScanPlan plan;
    private final @Nullable FilterFirst filterFirst;

    private FooterScan(Engine engine, DatasetFooters footers, ScanPlan plan) {
        this.plan = plan;
        projected = new ProjectedScan(engine, footers, plan.columns(), plan.withRowIds());
        Supplier<List<RowTest>> tests = plan.tests();
        filterFirst =
                tests == null || !footers.hasRowIds() ? null : new FilterFirst(projected, tests, this::stillWanted);
    }

    /** Skips the row groups and pages that cannot match. */
    public static Flux<TableHandle> flux(Engine engine, DatasetFooters footers, ScanPlan plan) {
        return ParquetScan.flux(engine, footers.dataset().spec(), () -> new FooterScan(engine, footers, plan).start());
    }

    /** Reads the rows with these {@link RowIds}, and the rest of a row group too where that is no slower. */
    public static Flux<TableHandle> fetch(Engine engine, DatasetFooters footers, List<String> columns, long[] ids) {
        return ParquetScan.flux(engine, footers.dataset().spec(), () -> {
            ProjectedScan projected = new ProjectedScan(engine, footers, columns, false);
            Map<Integer, RowRanges> wanted = new LinkedHashMap<>();
            LongStream.of(ids)
                    .sorted()
                    .distinct()
                    .forEach(id -> wanted.computeIfAbsent(RowIds.position(id), unused -> new RowRanges())
                            .add(RowIds.row(id), RowIds.row(id) + 1));
            List<RowGroupRead> rowGroups = new ArrayList<>();
            wanted.forEach((position, rows) -> {
                RowGroupRead whole = projected.project(footers.rowIds().rowGroup(position));
                rowGroups.add(PageShare.cost(whole, rows, engine) <= 1 ? whole.withRows(rows) : whole);
            });
            // Those of a kind are decoded together.
            rowGroups.sort(Comparator.comparing(rowGroup -> rowGroup.selection() == null));
            return Result.then(projected.read(rowGroups));
        });
    }

    private Result<TableHandle> start() {
        List<RowGroupRead> rowGroups =
                projected.project(matching(projected.footers().rowGroups(), plan.pruning()));
        RowGroupOrder order = plan.order();
        if (order == null) {
            return Result.then(read(rowGroups));
        }
        RowGroupOrder.Sorted sorted = order.sort(rowGroups, projected.engine().hostAllocator());
        return inWaves(sorted.rowGroups(), sorted.clustered() ? 0 : SLOW_START.size());
    }

    private Result<TableHandle> inWaves(List<RowGroupRead> rowGroups, int wave) {
        if (wave == SLOW_START.size() || rowGroups.size() <= SLOW_START.get(wave)) {
            return Result.then(read(rowGroups));
        }
        int count = SLOW_START.get(wave);
        List<Task<TableHandle>> tasks = new ArrayList<>(read(rowGroups.subList(0, count)));
        tasks.add(new GatedTask(
                () -> false, () -> inWaves(matching(rowGroups.subList(count, rowGroups.size()), late()), wave + 1)));
        return Result.then(tasks);
    }

    private List<Task<TableHandle>> read(List<RowGroupRead> rowGroups) {
        long bytes = ProjectedScan.decodedBytes(rowGroups);
        if (filterFirst != null && filterFirst.suits(bytes)) {
            return List.of(filterFirst.read(rowGroups, projected.batchBytes(bytes)));
        } else if (plan.late() == null
                && plan.pruning().isAlways()
                && projected.footers().dataset().spec().filter().isAlways()) {
            return projected.read(rowGroups);
        }
        return projected.scan().batches(rowGroups, projected.batchBytes(bytes)).stream()
                .<Task<TableHandle>>map(batch ->
                        (HostTask<TableHandle>) () -> Result.then(projected.read(stillWanted(batch), Long.MAX_VALUE)))
                .toList();
    }

    /** A scan that would fill only a few batches makes smaller ones, so that all threads fetch and decode a share of it. */
    static long batchBytes(long scanBytes, int streams, long largest) {
        return Math.min(largest, Math.max(SMALLEST_BATCH, scanBytes / streams));
    }

    private Condition late() {
        Supplier<Condition> late = plan.late();
        return late == null ? Condition.always() : late.get();
    }

    /** It blocks. */
    private List<RowGroupRead> stillWanted(List<RowGroupRead> batch) {
        Condition late = late();
        return projected
                .scan()
                .prune(
                        matching(batch, late),
                        late.isAlways() ? plan.pruning() : plan.pruning().and(late));
    }

    private List<RowGroupRead> matching(List<RowGroupRead> rowGroups, Condition condition) {
        if (condition.isAlways()) {
            return rowGroups;
        }
        RowFilter filter = RowFilter.of(condition, projected.footers().dataset().readSchema());
        int threads = (int) Sizes.clamp(
                rowGroups.size() / GROUPS_FOR_THREAD, 1, projected.engine().streams());
        return Parallel.map(
                        rowGroups,
                        threads,
                        rowGroup -> mayMatch(rowGroup, filter) ? List.of(rowGroup) : List.<RowGroupRead>of())
                .stream()
                .flatMap(List::stream)
                .toList();
    }

    private boolean mayMatch(RowGroupRead rowGroup, RowFilter filter) {
        try (Owned owned = new Owned()) {
            Map<String, Bounds> known = new HashMap<>();
            return filter.mayMatch(column -> known.computeIfAbsent(
                    column, name -> rowGroup.bounds(name, projected.engine().hostAllocator(), owned)));
        } catch (RuntimeException e) {
            throw Malformed.in(rowGroup.file().path(), e);
        }
    }
}
