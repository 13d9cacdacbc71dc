package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.OperatorStats;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.QueryContext;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.block.RowSpan;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskReport;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Arranges a task's rows by bucket and cuts them into blocks, on the device. For one subscription. */
final class Router {
    /** Operators split with the seeds from 0 on, and would find all of a task's rows in few buckets if they shared one. */
    private static final int SEED = 1009;

    /** A table up to this size is downloaded whole and cut on the host, which takes fewer calls. */
    private static final long CUT_ON_HOST = Sizes.MIB;

    /** Tables are joined until each bucket would get so much of one. */
    private static final long BUCKET_BYTES = 4 * Sizes.MIB;

    private final OperatorContext context;
    private final Routing routing;
    private long rowsSeen;

    /**
     * A table whose spans each become a block.
     *
     * @param limits for each span, if the rows are sorted
     * @param continued whether the next piece has more rows of the same table
     */
    record Piece(PartitionedTable table, List<RowSpan> spans, List<Block> limits, boolean continued)
            implements Resource {
        @Override
        public void close() {
            table.close();
        }
    }

    Router(Routing routing, QueryContext query) {
        this.routing = routing;
        context = new OperatorContext(query, "An exchange, " + routing.describe(), new OperatorStats());
    }

    /** @param columns null if only the tables say what they are */
    Flux<Piece> route(Flux<GpuTable> tables, @Nullable RowType columns) {
        AtomicReference<@Nullable Schema> schema = new AtomicReference<>();
        Flux<PartitionedTable> input = Internals.claim(tables)
                .map(handle -> context.adopt(
                        handle, columns != null ? columns : new SymbolAllocator().columns(handle.schema())))
                .doOnNext(table -> schema.set(
                        TaskReport.agreed(schema.get(), table.handle().schema())));
        if (routing.spread() > 1) {
            long batch = context.query().batchBytes();
            input = Batching.coalesce(context, input, Sizes.clamp(routing.spread() * BUCKET_BYTES, batch, 3 * batch));
        }
        return context.inOrder(input, table -> List.of(task(table)));
    }

    private Task<Piece> task(PartitionedTable table) {
        if (table.rows() == 0 || (routing instanceof Routing.ByTask && table.bytes() <= RowSpan.BLOCK_BYTES)) {
            List<RowSpan> whole = RowSpan.cut(new int[] {0, table.rows()}, 0, 1);
            return OperatorContext.passing(new Piece(table, whole, List.of(), false));
        } else if (routing instanceof Routing.Sample sample) {
            RowRanges chosen = chosen(sample, table.rows());
            return context.task(
                    List.of(table),
                    table.bytes(),
                    step -> new Result<>(inOneBucket(step.open(table).take(chosen)), List.of()));
        }
        return context.mapping(table, MemoryEstimate.REORDERING, (step, rows, partition) -> arrange(rows));
    }

    private RowRanges chosen(Routing.Sample sample, int count) {
        long ahead = sample.step() - rowsSeen;
        rowsSeen += count;
        RowRanges ranges = new RowRanges();
        for (long row = ahead >= 0 ? ahead : Math.floorMod(ahead, sample.step()); row < count; row += sample.step()) {
            ranges.add((int) row, (int) row + 1);
        }
        return ranges;
    }

    private List<Piece> arrange(Columns rows) {
        if (routing instanceof Routing.ByHash hash) {
            return byHash(rows, hash.keys());
        } else if (routing instanceof Routing.BySinkKeys sink) {
            return byHash(
                    rows,
                    sink.keys().stream().map(name -> key(rows.type(), name)).toList());
        }
        return routing instanceof Routing.Sorted runs ? sorted(rows, runs) : inOneBucket(rows);
    }

    private static Symbol key(RowType columns, String name) {
        Symbol key = columns.symbols().get(Types.indexOf(columns.schema(), name));
        if (!key.type().children().isEmpty()) {
            throw new GpuException("Column \"" + name + "\" is " + key.type() + ", which cannot be a key.");
        }
        return key;
    }

    private static List<Piece> inOneBucket(Columns rows) {
        return pieces(
                rows, RowSpan.cut(new int[] {0, rows.rows()}, rows.batch().bytes(), RowSpan.BLOCK_BYTES), List.of());
    }

    private List<Piece> byHash(Columns rows, List<Symbol> keys) {
        Columns.Bucketed buckets = rows.byHash(keys, routing.spread(), SEED);
        return pieces(
                buckets.rows(), RowSpan.cut(buckets.bounds(), rows.batch().bytes(), RowSpan.BLOCK_BYTES), List.of());
    }

    private List<Piece> sorted(Columns rows, Routing.Sorted runs) {
        Ordering order = runs.order();
        Columns sorted = rows.gather(rows.sortOrder(order.keys(), order.orders()));
        List<RowSpan> spans =
                RowSpan.cut(new int[] {0, rows.rows()}, rows.batch().bytes(), runs.blockBytes());
        RowRanges ends = new RowRanges();
        spans.forEach(span -> ends.add(span.from(), span.from() + 1).add(span.to() - 1, span.to()));
        try (HostTable keys = sorted.select(order.keys()).take(ends).download()) {
            BufferAllocator allocator = context.query().engine().hostAllocator();
            return pieces(
                    sorted,
                    spans,
                    IntStream.range(0, spans.size())
                            .mapToObj(i -> new RowSpan(0, 2 * i, 2 * i + 2).apply(keys, allocator, Block::of))
                            .toList());
        }
    }

    private static List<Piece> pieces(Columns rows, List<RowSpan> spans, List<Block> limits) {
        if (spans.size() < 2 || rows.batch().bytes() <= CUT_ON_HOST) {
            return List.of(new Piece(rows.step().keep(rows, null), spans, limits, false));
        }
        int[] bounds = IntStream.concat(spans.stream().mapToInt(RowSpan::from), IntStream.of(rows.rows()))
                .toArray();
        return rows.step().split(rows, bounds, i -> null).entrySet().stream()
                .map(part -> {
                    int i = part.getKey();
                    return new Piece(
                            part.getValue(),
                            List.of(new RowSpan(
                                    spans.get(i).bucket(), 0, spans.get(i).rows())),
                            limits.isEmpty() ? limits : List.of(limits.get(i)),
                            i + 1 < spans.size());
                })
                .toList();
    }
}
