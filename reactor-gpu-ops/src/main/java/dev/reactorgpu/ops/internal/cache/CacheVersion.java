package dev.reactorgpu.ops.internal.cache;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.memory.TableCell;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import dev.reactorgpu.ops.internal.operator.KeptIndexes;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.PendingTable;
import dev.reactorgpu.ops.internal.operator.QueryContext;
import dev.reactorgpu.ops.internal.operator.ResidentSnapshot;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.RowFetcher;
import dev.reactorgpu.ops.internal.source.ScanHints;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** The rows of a cache as one load found them. Immutable, apart from the indexes that it keeps. */
final class CacheVersion implements ResidentSnapshot, RowFetcher, Resource {
    private static final Symbol ROW = Symbol.scratch("row", ValueType.INT32);

    private final String name;
    private final Engine engine;
    private final List<Segment> segments;
    private final Schema schema;
    private final Map<String, Integer> positions = new HashMap<>();
    private final TableStatistics statistics;
    private final KeptIndexes indexes;

    /** Borrows the segments. */
    CacheVersion(String name, Engine engine, Schema declared, List<Segment> segments) {
        this.name = name;
        this.engine = engine;
        List<Field> fields = new ArrayList<>();
        for (Field field : declared.getFields()) {
            int position = fields.size();
            positions.put(field.getName(), position);
            // Plans count on a stored column that is declared to have no nulls.
            boolean hasNulls = segments.stream()
                    .anyMatch(
                            segment -> segment.columns().get(position).summary().nulls() > 0);
            fields.add(hasNulls ? Types.nullable(field, true) : field);
        }
        schema = new Schema(fields);
        statistics = SegmentStatistics.of(fields, segments);
        indexes = new KeptIndexes((long) statistics.rows());
        // A load that is cancelled just now closes its segments meanwhile.
        try (Owned shared = new Owned()) {
            this.segments = shared.handOver(segments.stream()
                    .map(segment -> new Segment(
                            segment.rows(),
                            segment.columns().stream()
                                    .map(column -> column.detached(shared))
                                    .toList()))
                    .toList());
        }
    }

    long rows() {
        return (long) statistics.rows();
    }

    long plainBytes() {
        return segments.stream()
                .flatMap(segment -> segment.columns().stream())
                .mapToLong(StoredColumn::plainBytes)
                .sum();
    }

    /** The data of its columns and its indexes. */
    List<TableCell> cells() {
        return Lists.concat(
                segments.stream()
                        .flatMap(segment -> segment.tables().stream())
                        .map(table -> table.handle().cell())
                        .toList(),
                indexes.cells());
    }

    @Override
    public String name() {
        return "Cache \"" + name + "\"";
    }

    @Override
    public String origin() {
        return "The cache \"" + name + "\"";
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
    public Optional<Engine> engine() {
        return Optional.of(engine);
    }

    @Override
    public KeptIndexes indexes() {
        return indexes;
    }

    @Override
    public Optional<RowFetcher> fetcher() {
        return Optional.of(this);
    }

    @Override
    public long mostRows() {
        return rows() / 16;
    }

    private int position(String column) {
        return requireNonNull(positions.get(column));
    }

    private RowType columns(List<String> names) {
        return new SymbolAllocator()
                .columns(new Schema(names.stream()
                        .map(column -> schema.getFields().get(position(column)))
                        .toList()));
    }

    @Override
    public Flux<TableHandle> read(Engine running, ScanRequest request) {
        RowType named = columns(request.columns());
        RowType columns =
                request.withRowIds() ? named.concat(RowType.of(Symbol.scratch("row", ValueType.INT64))) : named;
        return QueryExecution.produce(running, name(), columns, query -> scan(query, request, columns));
    }

    @Override
    public Flux<PendingTable> scan(QueryContext query, ScanRequest request, RowType columns) {
        if (query.engine() != engine) {
            return Flux.error(
                    new GpuException(origin() + " belongs to another context than the one that the plan runs in."));
        }
        Supplier<List<ColumnPredicate>> late = request.hints().dynamicFilters();
        List<Integer> order = IntStream.range(0, segments.size())
                .boxed()
                .sorted(order(request.hints().preference()))
                .toList();

        return Flux.fromIterable(order).handle((number, sink) -> {
            Segment segment = segments.get(number);
            if (Lists.concat(request.conditions(), late == null ? List.of() : late.get()).stream()
                    .allMatch(condition -> segment.mayMeet(condition, this::position))) {
                sink.next(open(query, number, columns, request.withRowIds()));
            }
        });
    }

    private Comparator<Integer> order(ScanHints.@Nullable Preference preference) {
        if (preference == null) {
            return Comparator.naturalOrder();
        }
        int column = position(preference.column().label());
        boolean descending = preference.order().descending();
        Comparator<Object> values = Values::compare;
        return Comparator.comparing(
                number -> {
                    ColumnSummary summary =
                            segments.get(number).columns().get(column).summary();
                    return descending ? summary.greatest() : summary.least();
                },
                Comparator.nullsFirst(descending ? values.reversed() : values));
    }

    /** An id has the segment's number in its upper half. */
    private PendingTable open(QueryContext query, int number, RowType columns, boolean withIds) {
        List<RowStage<PartitionedTable>> stages = new ArrayList<>();
        List<Symbol> stored = columns.symbols().subList(0, columns.size() - (withIds ? 1 : 0));
        if (withIds) {
            stages.add(new RowStage.Numbering<>(ROW));
            stages.add(new RowStage.Project<>(Map.of(
                    columns.symbols().get(stored.size()),
                    Rebase.of(ROW, (long) number << Integer.SIZE, ValueType.INT64))));
        }
        Segment segment = segments.get(number);
        return PendingTable.of(open(query, segment, stored, stages), segment.rows(), stages, columns);
    }

    private List<PartitionedTable> open(
            QueryContext query, Segment segment, List<Symbol> columns, List<RowStage<PartitionedTable>> stages) {
        List<PartitionedTable> tables = new ArrayList<>();
        for (Symbol column : columns) {
            tables.add(segment.columns().get(position(column.label())).open(query, column, stages));
        }
        return tables;
    }

    @Override
    public Flux<TableHandle> fetch(Engine running, List<String> names, long[] ids) {
        RowType columns = columns(names);
        Map<Integer, List<Long>> bySegment =
                LongStream.of(ids).boxed().collect(Collectors.groupingBy(id -> (int) (id >>> Integer.SIZE)));
        return QueryExecution.produce(
                running,
                name(),
                columns,
                query -> Flux.fromIterable(bySegment.entrySet()).map(wanted -> {
                    List<RowStage<PartitionedTable>> decoding = new ArrayList<>();
                    List<RowStage<PartitionedTable>> fetching =
                            open(query, segments.get(wanted.getKey()), columns.symbols(), decoding).stream()
                                    .<RowStage<PartitionedTable>>map(table -> new RowStage.Fetch<>(
                                            ROW, table, table.columns().symbols(), RowStage.Rows.PRESENT))
                                    .toList();
                    return PendingTable.of(
                            List.of(rowNumbers(query, wanted.getValue())),
                            wanted.getValue().size(),
                            Lists.concat(fetching, decoding),
                            columns);
                }));
    }

    private PartitionedTable rowNumbers(QueryContext query, List<Long> ids) {
        RowType type = RowType.of(ROW);
        try (TableBuilder builder = new TableBuilder(type.schema().getFields(), engine.hostAllocator())) {
            ids.forEach(id -> builder.column(0).appendLong(id & Integer.MAX_VALUE));
            return query.table(engine.adopt(builder.build(ids.size()), type.schema(), name()), type, null);
        }
    }

    @Override
    public void close() {
        Owned.closeAll(Lists.<Resource>concat(segments, List.of(indexes)));
    }
}
