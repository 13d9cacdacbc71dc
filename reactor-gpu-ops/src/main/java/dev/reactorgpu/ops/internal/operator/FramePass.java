package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.SlidingFrame;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;

/**
 * Adds the columns of one sliding frame to sorted rows. A row is held back until a row beyond its frame has arrived, and is then kept
 * for as long as the frames of later rows need it.
 */
final class FramePass {
    private static final TermBuilder T = new TermBuilder("a window's frame");
    private static final Term ONE = Literal.of(1);
    private static final Symbol START = RangeReducer.START;
    private static final Symbol END = RangeReducer.END;

    /** The position of the partition's first row, which is negative once that is gone. It also tells the partitions apart. */
    private static final Symbol FIRST = Symbol.scratch("first", ValueType.INT64);

    /** In a carry, how many of its rows have been emitted. */
    private static final Symbol EMITTED = Symbol.scratch("emitted", ValueType.INT64);

    private final OperatorContext context;
    private final SlidingFrame frame;
    private final RangeReducer reducer;

    private FramePass(OperatorContext context, SlidingFrame frame) {
        this.context = context;
        this.frame = frame;
        reducer = new RangeReducer(frame.state());
    }

    static Flux<PartitionedTable> apply(OperatorContext context, Flux<PartitionedTable> input, SlidingFrame frame) {
        FramePass pass = new FramePass(context, frame);
        RowType added = RowType.of(frame.outputs());
        boolean copiesText =
                added.symbols().stream().anyMatch(column -> column.type().width() == 0);
        MemoryEstimate memory = MemoryEstimate.timesInput(copiesText ? 8 : 3).plusPerRow(48 + 7 * added.rowBytes());
        return new CarryingStage(context, memory)
                .apply(
                        Batching.toFit(context, input, memory),
                        (carry, rows) -> pass.advance(
                                carry == null
                                        ? rows
                                        : rows.step()
                                                .concatenate(List.of(
                                                        carry.select(rows.type().symbols()), rows)),
                                carry == null ? 0 : valueAt(carry, EMITTED, 0)),
                        carry -> pass.finish(
                                carry.among(column -> !column.equals(EMITTED)), valueAt(carry, EMITTED, 0)));
    }

    private static int valueAt(Columns rows, Symbol column, int row) {
        return ((Long) requireNonNull(rows.select(List.of(column))
                        .slice(row, row + 1)
                        .literals()
                        .get(0)
                        .value()))
                .intValue();
    }

    private CarryingStage.Advanced advance(Columns rows, int emitted) {
        Columns runs = runs(rows);
        int complete = runs.select(List.of(END))
                .filter(runs.compute(Columns.MASK, T.less(END, Literal.of(rows.rows()))))
                .rows();
        // The last row stays, because its frame says how far back any later one can start.
        int ready = Math.max(emitted, Math.min(complete, rows.rows() - 1));
        int keptFrom = Math.min(ready, valueAt(runs, START, ready));
        Columns carry = rows.slice(keptFrom, rows.rows());
        long limit = context.query().memoryLimit(rows.type());
        if (carry.batch().bytes() > limit) {
            throw new GpuException("A frame of " + frame.text() + " has " + carry.rows()
                    + " rows or more, which exceed the " + Sizes.format(limit)
                    + " that one frame may take. Aggregate the rows by their sort key first, or raise deviceMemory.");
        }
        return new CarryingStage.Advanced(
                results(rows, runs, emitted, ready), carry.with(Map.of(EMITTED, Literal.of(ready - keptFrom))));
    }

    private Columns finish(Columns rows, int emitted) {
        return results(rows, runs(rows), emitted, rows.rows());
    }

    private Columns results(Columns rows, Columns allRuns, int from, int to) {
        Columns result = rows.slice(from, to);
        if (from == to) {
            return result.conform(rows.type().concat(RowType.of(frame.outputs())));
        }
        Columns runs = allRuns.slice(from, to);
        if (!frame.state().isEmpty()) {
            result = result.beside(rows.step().freeingTemporaries(() -> reducer.reduce(rows, runs)));
        }
        for (SlidingFrame.Pick pick : frame.picks()) {
            Term position = pick.row() == SlidingFrame.Pick.LAST
                    ? T.subtract(END, ONE)
                    : T.add(START, Literal.of(pick.row() - 1));
            Term inside = T.and(T.lessOrEqual(START, position), T.less(position, END));
            result = result.beside(Gathers.orNull(rows.select(List.of(pick.value())), runs, inside, position)
                    .as(RowType.of(pick.output())));
        }
        return result;
    }

    /** The part of each row's frame that is needed, as far as these rows show it. */
    private Columns runs(Columns rows) {
        KernelContext step = rows.step();
        return step.freeingTemporaries(() -> {
            Columns placed = rows.beside(step.rowNumbers(rows.rows()))
                    .with(Map.of(FIRST, T.add(T.subtract(Columns.ROW_NUMBER, frame.rowNumber()), ONE)));
            Symbol partitionEnd = Symbol.scratch("partitionEnd", ValueType.INT32);
            Columns positions = placed.select(List.of(Columns.ROW_NUMBER, FIRST))
                    .beside(search(
                            placed, new SlidingFrame.AtKeys(List.of(), List.of(), List.of()), true, partitionEnd));
            Term partitionStart = greater(FIRST, Literal.of(0));
            Term start = partitionStart;
            Term end = partitionEnd;
            if (frame.start() instanceof SlidingFrame.AtKeys keys) {
                positions = positions.beside(search(placed, keys, false, START));
                start = START;
            } else if (frame.start() instanceof SlidingFrame.RowsAway away) {
                start = lesser(
                        greater(T.add(Columns.ROW_NUMBER, Literal.of(away.rows())), partitionStart), partitionEnd);
            }
            if (frame.end() instanceof SlidingFrame.AtKeys keys) {
                positions = positions.beside(search(placed, keys, true, END));
                end = END;
            } else if (frame.end() instanceof SlidingFrame.RowsAway away) {
                end = lesser(T.add(Columns.ROW_NUMBER, Literal.of(away.rows() + 1)), partitionEnd);
            } else {
                int furthest = frame.picks().stream()
                        .mapToInt(SlidingFrame.Pick::row)
                        .max()
                        .orElseThrow();
                end = lesser(T.add(start, Literal.of(furthest)), partitionEnd);
            }
            if (frame.start() == null) {
                start = greater(T.subtract(end, ONE), partitionStart);
            }
            return positions.project(
                    List.of(START, END),
                    Map.of(START, T.cast(start, ValueType.INT32), END, T.cast(greater(end, start), ValueType.INT32)));
        });
    }

    /** For each row, the first row of its partition that is not before its targets, or with {@code after} that is after them. */
    private static Columns search(Columns placed, SlidingFrame.AtKeys edge, boolean after, Symbol result) {
        KernelContext step = placed.step();
        return step.own(
                step.kernels()
                        .bounds(
                                withPartition(placed, edge.keys()).typed(),
                                withPartition(placed, edge.targets()).batch(),
                                Lists.concat(List.of(SortOrder.ASCENDING), edge.orders()),
                                after),
                RowType.of(result));
    }

    private static Columns withPartition(Columns placed, List<Term> keys) {
        Map<Symbol, Term> columns = new LinkedHashMap<>();
        Lists.concat(List.<Term>of(FIRST), keys).forEach(key -> columns.put(Symbol.scratch("key", key.type()), key));
        return placed.compute(columns);
    }

    private static Term lesser(Term a, Term b) {
        return T.choose(T.less(a, b), a, b);
    }

    private static Term greater(Term a, Term b) {
        return T.choose(T.less(a, b), b, a);
    }
}
