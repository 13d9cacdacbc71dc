package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.plan.JoinKind.Keep;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Joins a flux to a side that fits in one table. That table carries its hash table and its flags as columns, so all
 * streams share it and it can spill. The pairs of each probe table are counted first, and then made a slice at a time.
 */
final class HashJoin {
    private static final TermBuilder T = new TermBuilder("a join");
    private static final Symbol BUILD_MATCHED = Symbol.scratch("buildMatched", ValueType.BOOL);
    private static final Symbol PROBE_MATCHED = Symbol.scratch("probeMatched", ValueType.BOOL);
    private static final Symbol FOUND = Symbol.scratch("found", ValueType.INT32);
    private static final Symbol COUNTED = Symbol.scratch("counted", ValueType.INT64);
    private static final Symbol PROBE_ROW = Symbol.scratch("probeRow", ValueType.INT32);
    private static final Symbol BUILD_ROW = Symbol.scratch("buildRow", ValueType.INT32);
    private static final RowType PAIRS = RowType.of(PROBE_ROW, BUILD_ROW);
    private static final Term HAS_KEY = T.lessOrEqual(Term.Literal.of(0), FOUND);
    private static final int PAIR_BYTES = 16;

    /** A guess at how many rows of a scan each built row matches. */
    private static final int MATCHES_FOR_KEY = 64;

    private final OperatorContext context;
    private final JoinSpec spec;
    private final PartitionedTable indexed;

    private HashJoin(OperatorContext context, JoinSpec spec, PartitionedTable indexed) {
        this.context = context;
        this.spec = spec;
        this.indexed = indexed;
    }

    /** Takes ownership of the build side. If that is empty, the probe side may not be subscribed to. */
    static Flux<PartitionedTable> apply(
            OperatorContext context, JoinSpec spec, List<PartitionedTable> build, Flux<PartitionedTable> probe) {
        return apply(context, spec, build, probe, List.of());
    }

    /** The same, for a whole build side, whose hash table is offered to some scans. */
    static Flux<PartitionedTable> apply(
            OperatorContext context,
            JoinSpec spec,
            List<PartitionedTable> build,
            Flux<PartitionedTable> probe,
            List<KeyLookup> scans) {
        if (build.isEmpty()) {
            return spec.probe().keep() == Keep.UNMATCHED
                    ? context.mapRows(
                            probe,
                            MemoryEstimate.timesInput(1),
                            (step, rows, partition) -> step.emit(rows.conform(spec.output()), partition))
                    : Flux.empty();
        }
        HashPartition partition = PartitionedTable.commonPartition(build);
        Task<PartitionedTable> indexing =
                context.task(build, PartitionedTable.bytes(build) + 32 * PartitionedTable.rows(build), step -> {
                    Columns rows = step.open(build);
                    Columns hashed =
                            rows.beside(rows.select(spec.build().keys()).index());
                    return Result.of(step.keep(
                            spec.build().keep() == Keep.NONE
                                    ? hashed
                                    : hashed.beside(rows.compute(BUILD_MATCHED, Term.Literal.FALSE)),
                            partition));
                });
        return Stages.source(context.query().engine(), Stages.Options.named(context.name()), () -> indexing)
                .single()
                .flatMapMany(indexed -> new HashJoin(context, spec, indexed).probe(probe, scans));
    }

    private Flux<PartitionedTable> probe(Flux<PartitionedTable> probe, List<KeyLookup> scans) {
        List<EarlyCheck> tests = new ArrayList<>();
        for (KeyLookup scan : scans) {
            double selectivity = indexed.rows() / scan.rows() * MATCHES_FOR_KEY;
            if (selectivity < 1) {
                EarlyCheck test = lookupFor(scan, selectivity);
                tests.add(test);
                scan.listener().accept(test);
            }
        }
        Runnable release = () -> tests.forEach(EarlyCheck::close);
        return probe(probe.doOnComplete(release).doOnCancel(release));
    }

    private EarlyCheck lookupFor(KeyLookup scan, double selectivity) {
        return new EarlyCheck(
                context,
                Lists.distinct(scan.keys()),
                selectivity,
                List.of(context.query().share(indexed)),
                (rows, build) -> rows.select(List.of(EarlyCheck.ROW_ID))
                        .filter(find(build.get(0), rows.select(scan.keys()), false)
                                .compute(Columns.MASK, HAS_KEY)));
    }

    private Flux<PartitionedTable> probe(Flux<PartitionedTable> probe) {
        Function<PartitionedTable, List<Task<PartitionedTable>>> firstStep =
                OperatorContext.passingMarkers(table -> List.of(step(table, null, sliceRows(table))));
        Flux<PartitionedTable> probed =
                spec.ordered() ? context.inOrder(probe, firstStep) : context.unordered(probe, firstStep);
        return spec.build().keep() == Keep.NONE
                ? probed.doOnComplete(indexed::close).doOnCancel(indexed::close)
                : probed.transform(Concat.followedBy(
                        context.once(List.of(indexed), MemoryEstimate.timesInput(1), this::buildRows)));
    }

    private long pairBytes(PartitionedTable probe) {
        return probe.bytes() / probe.rows() + indexed.bytes() / indexed.rows() + PAIR_BYTES;
    }

    private int sliceRows(PartitionedTable probe) {
        return (int) Sizes.clamp(2 * context.query().batchBytes() / pairBytes(probe), 1, Integer.MAX_VALUE / 2);
    }

    /** How many of a table's pairs have been made, and how many there are. */
    private record Progress(long done, long total) {}

    /** Takes ownership of the table, which has been looked up already if there is progress. */
    private Task<PartitionedTable> step(PartitionedTable table, @Nullable Progress progress, int sliceRows) {
        PartitionedTable build = context.query().share(indexed);
        long pairs = Math.min(sliceRows, progress == null ? table.rows() : progress.total - progress.done);
        long estimate = pairs * pairBytes(table) + (progress == null ? 24L * table.rows() : 0);
        return context.task(
                List.of(table, build),
                estimate,
                step -> progress == null
                        ? lookUp(step.open(table), step.open(build), table.partition(), sliceRows)
                        : advance(step.open(table), step.open(build), table.partition(), progress, sliceRows),
                () -> sliceRows == 1
                        ? List.of()
                        : List.of(step(context.query().share(table), progress, Math.max(1, sliceRows / 8))));
    }

    private static Batch batch(Columns columns, Symbol column) {
        return columns.select(List.of(column)).batch();
    }

    private static Batch index(Columns build) {
        return build.select(Kernels.INDEX.symbols()).batch();
    }

    private Columns find(Columns build, Columns keys, boolean nullsMatch) {
        KernelContext step = build.step();
        Batch found = step.kernels()
                .find(index(build), build.select(spec.build().keys()).batch(), keys.batch(), nullsMatch);
        return step.own(found, RowType.of(FOUND));
    }

    private Result<PartitionedTable> lookUp(
            Columns rows, Columns build, @Nullable HashPartition partition, int sliceRows) {
        KernelContext step = rows.step();
        Columns found = find(build, rows.select(spec.probe().keys()), spec.nullsMatch());
        Columns probe = rows.beside(found);
        if (spec.probe().keep() != Keep.NONE) {

            probe = probe.beside(found.compute(PROBE_MATCHED, spec.hasCondition() ? Term.Literal.FALSE : HAS_KEY));
        }
        if (spec.build().keep() != Keep.NONE && !spec.hasCondition()) {
            step.kernels().mark(batch(build, BUILD_MATCHED), found.batch());
        }
        long total = 0;
        if (spec.pairs() || spec.hasCondition()) {
            Columns counted = step.own(step.kernels().countPairs(index(build), found.batch()), RowType.of(COUNTED));
            total = step.kernels().last(counted.batch());
            probe = probe.beside(counted);
        }
        return advance(probe, build, partition, new Progress(0, total), sliceRows);
    }

    private Result<PartitionedTable> advance(
            Columns probe, Columns build, @Nullable HashPartition partition, Progress progress, int sliceRows) {
        KernelContext step = probe.step();
        int count = (int) Math.min(sliceRows, progress.total - progress.done);
        List<PartitionedTable> tables = new ArrayList<>();
        if (count > 0) {
            Columns pairs = step.own(
                    step.kernels()
                            .pairs(index(build), batch(probe, FOUND), batch(probe, COUNTED), progress.done, count),
                    PAIRS);
            pairs = spec.hasCondition() ? matching(pairs, probe, build) : pairs;
            if (spec.pairs() && pairs.rows() > 0) {
                tables.addAll(step.emit(
                        combine(pairs, probe, build, spec.output()::contains).conform(spec.output()),
                        HashPartition.follow(partition, this::withEqualColumns)));
            }
        }
        if (progress.done + count < progress.total) {
            Progress next = new Progress(progress.done + count, progress.total);
            return new Result<>(tables, List.of(step(step.keep(probe, partition), next, sliceRows)));
        }
        if (spec.probe().keep() != Keep.NONE) {
            tables.addAll(kept(
                    probe, probe.select(List.of(PROBE_MATCHED)), spec.probe().keep(), partition));
        }
        return new Result<>(tables, List.of());
    }

    private Stream<Symbol> withEqualColumns(Symbol probeColumn) {
        List<Symbol> keys = spec.probe().keys();
        return Stream.concat(
                Stream.of(probeColumn),
                IntStream.range(0, keys.size())
                        .filter(i -> keys.get(i).equals(probeColumn))
                        .mapToObj(spec.build().keys()::get));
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
            pairs.step().kernels().mark(batch(build, BUILD_MATCHED), batch(pairs, BUILD_ROW));
        }
        return pairs;
    }

    private List<PartitionedTable> buildRows(KernelContext step) {
        Columns build = step.open(indexed);
        Columns matched = build.select(List.of(BUILD_MATCHED));
        if (!spec.hasCondition()) {
            // Only the row that stands for each key was flagged.
            matched = matched.gather(find(build, build.select(spec.build().keys()), true));
        }
        return kept(build, matched, spec.build().keep(), indexed.partition());
    }

    private List<PartitionedTable> kept(Columns side, Columns matched, Keep keep, @Nullable HashPartition partition) {
        Columns mask = keep == Keep.MATCHED
                ? matched
                : matched.compute(Columns.MASK, T.not(matched.type().symbols().get(0)));
        // The flags come along so that there is a column even if the output has none of this side's.
        Columns rows = side.among(spec.output()::contains).beside(matched).filter(mask);
        return rows.rows() == 0 ? List.of() : side.step().emitBounded(rows.conform(spec.output()), partition);
    }
}
