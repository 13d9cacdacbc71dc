package dev.reactorgpu.ops.internal.source.parquet;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.internal.scan.DatasetFooters;
import dev.reactorgpu.io.internal.scan.FooterScan;
import dev.reactorgpu.io.internal.scan.RowGroupOrder;
import dev.reactorgpu.io.internal.scan.ScanPlan;
import dev.reactorgpu.io.internal.scan.Split;
import dev.reactorgpu.ops.internal.cpu.Cells;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.RowCheck;
import dev.reactorgpu.ops.internal.source.RowFetcher;
import dev.reactorgpu.ops.internal.source.ScanHints;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.StoredSnapshot;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.function.LongToIntFunction;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * The files that one listing found, or a split of them, for which the statistics of all are taken to hold.
 *
 * <p>Conditions skip folders and row groups, and leave the rows of the others to the plan.
 */
public final class ParquetSnapshot implements StoredSnapshot, Serializable {
    private static final long serialVersionUID = 1L;

    private final ParquetSource source;
    private final Schema schema;
    private final TableStatistics statistics;

    /** All the row groups, if a scan need not look for them again. They stay in this process. */
    private final transient @Nullable DatasetFooters footers;

    public ParquetSnapshot(
            ParquetSource source, Schema schema, TableStatistics statistics, @Nullable DatasetFooters footers) {
        this.source = source;
        this.schema = schema;
        this.statistics = statistics;
        this.footers = footers;
    }

    @Override
    public String name() {
        return "Scan";
    }

    @Override
    public String origin() {
        return "A Parquet source";
    }

    @Override
    public Schema schema() {
        return schema;
    }

    @Override
    public TableStatistics statistics() {
        return statistics;
    }

    @Override
    public Flux<TableHandle> read(Engine engine, ScanRequest request) {
        ScanHints hints = request.hints();
        Supplier<List<ColumnPredicate>> late = hints.dynamicFilters();
        List<ParquetFilter> onText =
                hints.textConditions().stream().map(DictionaryCheck::of).toList();
        if (footers != null) {
            ScanHints.Preference preference = hints.preference();
            Supplier<List<RowCheck>> checks = hints.rowTests();
            return FooterScan.flux(
                    engine,
                    footers,
                    new ScanPlan(
                            request.columns(),
                            request.withRowIds(),
                            IoInternals.all(Lists.concat(ParquetFilters.of(request.conditions()), onText)),
                            late == null ? null : () -> IoInternals.all(ParquetFilters.of(late.get())),
                            preference == null ? null : order(preference),
                            checks == null ? null : () -> ParquetRowTest.of(checks.get())));
        }
        return Flux.defer(() -> IoInternals.read(
                engine,
                pruned(
                        narrowed(request),
                        Lists.concat(ParquetFilters.of(late == null ? List.of() : late.get()), onText))));
    }

    private static RowGroupOrder order(ScanHints.Preference preference) {
        Symbol column = preference.column();
        return new RowGroupOrder(
                column.label(),
                preference.order().descending(),
                preference.order().nullsFirst(),
                (limits, row) ->
                        requireNonNull(Cells.reader(limits, column.type()).at(row)),
                Values::compare);
    }

    @Override
    public Optional<RowFetcher> fetcher() {
        return footers != null && footers.hasRowIds() ? Optional.of(new Fetcher(footers)) : Optional.empty();
    }

    private record Fetcher(DatasetFooters footers) implements RowFetcher {
        /** A page of numbers has about so many rows. */
        private static final int ROWS_IN_PAGE = 1 << 16;

        @Override
        public long mostRows() {
            return footers.stretches(ROWS_IN_PAGE);
        }

        @Override
        public Flux<TableHandle> fetch(Engine engine, List<String> columns, long[] ids) {
            return FooterScan.fetch(engine, footers, columns, ids);
        }
    }

    @Override
    public List<TableSnapshot> split(ScanRequest request, LongToIntFunction count) {
        Split files = IoInternals.list(narrowed(request));
        return files.cut(count.applyAsInt(files.bytes())).stream()
                .<TableSnapshot>map(
                        split -> new ParquetSnapshot(IoInternals.reading(source, split), schema, statistics, null))
                .toList();
    }

    @Override
    public TableSnapshot openSplit() {
        return IoInternals.footersOfSplit(source)
                .filter(DatasetFooters::isComplete)
                .map(own -> new ParquetSnapshot(source, schema, ParquetTableSource.statistics(own), own))
                .orElse(this);
    }

    /** It has no footers, because a scan by those may change the order of the row groups. */
    @Override
    public Optional<TableSnapshot> groupedBy(List<String> columns) {
        return IoInternals.groupedBy(source, columns)
                .map(grouped -> new ParquetSnapshot(grouped, schema, statistics, null));
    }

    private ParquetSource narrowed(ScanRequest request) {
        return pruned(source.select(request.columns()), ParquetFilters.of(request.conditions()));
    }

    private static ParquetSource pruned(ParquetSource source, List<ParquetFilter> filters) {
        ParquetSource pruned = source;
        for (ParquetFilter filter : filters) {
            pruned = IoInternals.prune(pruned, filter);
        }
        return pruned;
    }
}
