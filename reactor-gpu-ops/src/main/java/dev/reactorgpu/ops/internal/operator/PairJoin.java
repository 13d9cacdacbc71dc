package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.kernel.JoinIndex;
import dev.reactorgpu.ops.internal.plan.JoinKind.Keep;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Joins probe rows that may match several rows each. The pairs of each table are counted first, and then made a slice at a time. */
final class PairJoin {
    /** The result of a {@link RowStage.Find}. */
    static final Symbol FOUND = Symbol.scratch("found", ValueType.INT32);

    private static final TermBuilder T = new TermBuilder("a join");

    static final Term IS_FOUND = T.lessOrEqual(Term.Literal.of(0), FOUND);

    private static final Symbol PROBE_MATCHED = Symbol.scratch("probeMatched", ValueType.BOOL);
    private static final Symbol COUNTED = Symbol.scratch("counted", ValueType.INT64);
    private static final Symbol PROBE_ROW = Symbol.scratch("probeRow", ValueType.INT32);
    private static final Symbol BUILD_ROW = Symbol.scratch("buildRow", ValueType.INT32);
    private static final RowType PAIRS = RowType.of(PROBE_ROW, BUILD_ROW);
    private static final int PAIR_BYTES = 32;

    private final OperatorContext context;
    private final JoinSpec spec;
    private final JoinIndex<PartitionedTable> index;
    private final Function<Symbol, Stream<Symbol>> equalColumns;

    /** How many of a table's pairs have been made, and how many there are. */
    private record Progress(long done, long total) {}

    /** The index's rows and runs inside a step. */
    private record Build(Columns rows, Batch runs) {}

    /**
     * Borrows the index.
     *
     * @param equalColumns for a probe column, those of a pair that have its value
     */
    PairJoin(
            OperatorContext context,
            JoinSpec spec,
            JoinIndex<PartitionedTable> index,
            Function<Symbol, Stream<Symbol>> equalColumns) {
        this.context = context;
        this.spec = spec;
        this.index = index;
        this.equalColumns = equalColumns;
    }

    /** Takes tables that have {@link #FOUND}. */
    Flux<PartitionedTable> apply(Flux<PartitionedTable> probe) {
        Function<PartitionedTable, List<Task<PartitionedTable>>> firstStep =
                OperatorContext.passingMarkers(table -> List.of(step(table, null, sliceRows(table))));
        return spec.ordered() ? context.inOrder(probe, firstStep) : context.unordered(probe, firstStep);
    }

    private long pairBytes(PartitionedTable probe) {
        return probe.bytes() / probe.rows()
                + index.rows().bytes() / index.rows().rows()
                + PAIR_BYTES;
    }

    private int sliceRows(PartitionedTable probe) {
        return (int) Sizes.clamp(2 * context.query().batchBytes() / pairBytes(probe), 1, Integer.MAX_VALUE / 2);
    }

    /** Takes ownership of the table, whose pairs have been counted already if there is progress. */
    private Task<PartitionedTable> step(PartitionedTable table, @Nullable Progress progress, int sliceRows) {
        PartitionedTable rows = context.query().share(index.rows());
        PartitionedTable runs = context.query().share(index.runs());
        long pairs = Math.min(sliceRows, progress == null ? table.rows() : progress.total - progress.done);
        long estimate = pairs * pairBytes(table) + (progress == null ? 20L * table.rows() : 0);
        return context.task(
                List.of(table, rows, runs),
                estimate,
                step -> {
                    Build build = new Build(step.open(rows), step.open(runs).batch());
                    return progress == null
                            ? count(step.open(table), build, table.partition(), sliceRows)
                            : advance(step.open(table), build, table.partition(), progress, sliceRows);
                },
                () -> sliceRows == 1
                        ? List.of()
                        : List.of(step(context.query().share(table), progress, Math.max(1, sliceRows / 8))));
    }

    private static Batch batch(Columns columns, Symbol column) {
        return columns.select(List.of(column)).batch();
    }

    private Result<PartitionedTable> count(
            Columns rows, Build build, @Nullable HashPartition partition, int sliceRows) {
        KernelContext step = rows.step();
        Columns counted = step.own(step.kernels().countPairs(build.runs, batch(rows, FOUND)), RowType.of(COUNTED));
        Columns probe = rows.beside(counted);
        if (spec.probe().keep() != Keep.NONE) {
            probe = probe.beside(rows.compute(PROBE_MATCHED, spec.hasCondition() ? Term.Literal.FALSE : IS_FOUND));
        }
        return advance(probe, build, partition, new Progress(0, step.kernels().last(counted.batch())), sliceRows);
    }

    private Result<PartitionedTable> advance(
            Columns probe, Build build, @Nullable HashPartition partition, Progress progress, int sliceRows) {
        KernelContext step = probe.step();
        int count = (int) Math.min(sliceRows, progress.total - progress.done);
        List<PartitionedTable> tables = new ArrayList<>();
        if (count > 0) {
            Columns pairs = step.own(
                    step.kernels().pairs(build.runs, batch(probe, FOUND), batch(probe, COUNTED), progress.done, count),
                    PAIRS);
            pairs = spec.hasCondition() ? matching(pairs, probe, build.rows) : pairs;
            if (spec.pairs() && pairs.rows() > 0) {
                tables.addAll(step.emit(
                        combine(pairs, probe, build.rows, spec.output()::contains)
                                .conform(spec.output()),
                        HashPartition.follow(partition, equalColumns)));
            }
        }
        if (progress.done + count < progress.total) {
            Progress next = new Progress(progress.done + count, progress.total);
            return new Result<>(tables, List.of(step(step.keep(probe, partition), next, sliceRows)));
        }
        if (spec.probe().keep() != Keep.NONE) {
            tables.addAll(kept(probe, partition));
        }
        return new Result<>(tables, List.of());
    }

    private static Columns combine(Columns pairs, Columns probe, Columns build, Predicate<Symbol> columns) {
        return probe.among(columns)
                .gather(pairs.select(List.of(PROBE_ROW)))
                .beside(build.among(columns).gather(pairs.select(List.of(BUILD_ROW))));
    }

    /** Keeps the pairs that meet the condition, and flags their rows. */
    private Columns matching(Columns candidates, Columns probe, Columns build) {
        Columns pairs = candidates.filter(
                combine(candidates, probe, build, spec.condition().symbols()::contains)
                        .compute(Columns.MASK, spec.condition()));
        if (pairs.rows() > 0 && spec.probe().keep() != Keep.NONE) {
            pairs.step().kernels().mark(batch(probe, PROBE_MATCHED), batch(pairs, PROBE_ROW));
        }
        if (pairs.rows() > 0 && spec.build().keep() != Keep.NONE) {
            pairs.step().kernels().mark(batch(build, JoinBuild.MATCHED), batch(pairs, BUILD_ROW));
        }
        return pairs;
    }

    /** The probe rows that come out on their own. */
    private List<PartitionedTable> kept(Columns probe, @Nullable HashPartition partition) {
        Columns mask =
                probe.compute(Columns.MASK, spec.probe().keep() == Keep.MATCHED ? PROBE_MATCHED : T.not(PROBE_MATCHED));
        Columns rows = probe.among(spec.output()::contains).filter(mask);
        return rows.rows() == 0 ? List.of() : probe.step().emitBounded(rows.conform(spec.output()), partition);
    }
}
