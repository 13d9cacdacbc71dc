package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.kernel.FusedKernels;
import dev.reactorgpu.ops.internal.kernel.JoinIndex;
import dev.reactorgpu.ops.internal.kernel.RowStage;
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
 * Joins a flux to a side that fits in one table. Where each probe row gives at most one row, the join is only some further stages of the
 * probe side's pipeline. Otherwise those stages find each row's key, and a {@link PairJoin} does the rest.
 */
final class HashJoin {
    private static final TermBuilder T = new TermBuilder("a join");

    /** One thread tries a condition on the rows of a key, if no key has more. */
    private static final int LONGEST_RUN = 64;

    /** A step needs all build sides of its pipeline on the device. So one that takes more than this part of the budget is the last. */
    private static final int SMALL_BUILDS_IN_BUDGET = 32;

    /** A guess at how many rows of a scan each built row matches. */
    private static final int MATCHES_FOR_KEY = 64;

    private final OperatorContext context;
    private final JoinSpec spec;
    private final JoinIndex<PartitionedTable> index;

    private HashJoin(OperatorContext context, JoinSpec spec, JoinIndex<PartitionedTable> index) {
        this.context = context;
        this.spec = spec;
        this.index = index;
    }

    /** Takes ownership of the build side. If that is empty, the probe side may not be subscribed to. */
    static Flux<PartitionedTable> apply(
            OperatorContext context, JoinSpec spec, List<PartitionedTable> build, Flux<PartitionedTable> probe) {
        return Pipelines.run(context, apply(context, spec, build, JoinBuild.Uses.NONE, Pipelines.of(probe), List.of()));
    }

    /** The same, for a whole build side, whose index is also offered to some scans. */
    static Flux<PendingTable> apply(
            OperatorContext context,
            JoinSpec spec,
            List<PartitionedTable> build,
            JoinBuild.Uses uses,
            Flux<PendingTable> probe,
            List<KeyLookup> scans) {
        if (build.isEmpty()) {
            return spec.probe().keep() == Keep.UNMATCHED
                    ? Pipelines.of(context.mapRows(
                            Pipelines.run(context, probe),
                            MemoryEstimate.timesInput(1),
                            (step, rows, partition) -> step.emit(rows.conform(spec.output()), partition)))
                    : Flux.empty();
        }
        return JoinBuild.of(context, spec, build, uses)
                .flatMapMany(index -> new HashJoin(context, spec, index).probe(probe, scans));
    }

    private JoinIndex<PartitionedTable> sharedIndex() {
        return index.map(context.query()::share);
    }

    private Flux<PendingTable> probe(Flux<PendingTable> probe, List<KeyLookup> scans) {
        List<EarlyCheck> tests = new ArrayList<>();
        for (KeyLookup scan : scans) {
            double selectivity = index.rows().rows() / scan.rows() * MATCHES_FOR_KEY;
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
                context, Lists.distinct(scan.keys()), selectivity, sharedIndex().tables(), (rows, tables) -> {
                    JoinIndex<Columns> opened =
                            index.map(table -> tables.get(index.tables().indexOf(table)));
                    List<RowStage<Columns>> stages = List.of(
                            new RowStage.Find<>(PairJoin.FOUND, scan.keys(), opened, null),
                            new RowStage.Filter<>(PairJoin.IS_FOUND));
                    return PipelineRun.of(rows, stages).rows(List.of(EarlyCheck.ROW_ID));
                });
    }

    private Flux<PendingTable> probe(Flux<PendingTable> probe) {
        Runnable release = () -> Owned.closeAll(index.tables());
        boolean inStages = givesOneRowAtMost() && (!spec.hasCondition() || filtersPairs() || findsByCondition());
        if (inStages && !marks()) {
            Flux<PendingTable> joined = withStages(probe).doOnComplete(release).doOnCancel(release);
            boolean small = PartitionedTable.bytes(index.tables())
                    <= context.query().engine().semaphore().limit() / SMALL_BUILDS_IN_BUDGET;
            return small ? joined : Pipelines.of(Pipelines.run(context, joined));
        }
        Flux<PartitionedTable> joined = inStages
                ? Pipelines.run(context, withStages(probe))
                : new PairJoin(context, spec, index, this::withEqualColumns)
                        .apply(Pipelines.run(context, withKeysFound(probe)));
        return Pipelines.of(
                marks()
                        ? joined.transform(Concat.followedBy(
                                context.once(index.tables(), MemoryEstimate.timesInput(1), this::buildRows)))
                        : joined.doOnComplete(release).doOnCancel(release));
    }

    private boolean marks() {
        return spec.build().keep() != Keep.NONE;
    }

    private @Nullable Symbol flags() {
        return marks() ? JoinBuild.MATCHED : null;
    }

    private List<Symbol> buildColumns(Predicate<Symbol> wanted) {
        return Lists.filter(spec.build().columns().symbols(), wanted);
    }

    private boolean givesOneRowAtMost() {
        return !spec.pairs()
                || (index.layout().isUnique()
                        && (spec.probe().keep() == Keep.NONE
                                || buildColumns(spec.output()::contains).stream()
                                        .allMatch(column -> column.type().isComparable())));
    }

    /** Whether the condition can be a filter on each row and the one that has its key. */
    private boolean filtersPairs() {
        return index.layout().isUnique() && !marks() && spec.probe().keep() != Keep.UNMATCHED;
    }

    private boolean findsByCondition() {
        FusedKernels fused = context.query().kernels().fused();
        return fused != null
                && index.layout().longestRun() <= LONGEST_RUN
                && !spec.condition().canFail()
                && fused.canCompute(spec.condition());
    }

    private Flux<PendingTable> withStages(Flux<PendingTable> probe) {
        boolean keepsAll = spec.pairs() && spec.probe().keep() == Keep.UNMATCHED;
        boolean filters = spec.hasCondition() && filtersPairs();
        List<Symbol> paired = buildColumns(spec.condition().symbols()::contains);
        List<Symbol> fetched = buildColumns(
                column -> (spec.pairs() && spec.output().contains(column)) || (filters && paired.contains(column)));
        List<RowStage<PartitionedTable>> stages = new ArrayList<>();
        stages.add(new RowStage.Find<>(
                PairJoin.FOUND,
                spec.probe().keys(),
                index,
                filters ? Term.Literal.TRUE : spec.condition(),
                filters ? List.of() : paired,
                flags()));
        if (!keepsAll) {
            stages.add(new RowStage.Filter<>(
                    spec.pairs() || spec.probe().keep() == Keep.MATCHED
                            ? PairJoin.IS_FOUND
                            : spec.probe().keep() == Keep.UNMATCHED ? T.not(PairJoin.IS_FOUND) : Term.Literal.FALSE));
        }
        if (!fetched.isEmpty()) {
            stages.add(new RowStage.Fetch<>(
                    PairJoin.FOUND, index.rows(), fetched, keepsAll ? RowStage.Rows.OPTIONAL : RowStage.Rows.PRESENT));
        }
        if (filters) {
            stages.add(new RowStage.Filter<>(spec.condition()));
        }
        boolean givesRows = spec.pairs() || spec.probe().keep() != Keep.NONE;
        return append(
                probe,
                stages,
                givesRows ? spec.output() : RowType.of(),
                spec.pairs() && !keepsAll ? this::withEqualColumns : Stream::of);
    }

    private Flux<PendingTable> withKeysFound(Flux<PendingTable> probe) {
        RowStage<PartitionedTable> find =
                new RowStage.Find<>(PairJoin.FOUND, spec.probe().keys(), index, spec.hasCondition() ? null : flags());
        return append(
                probe,
                spec.probe().keep() == Keep.UNMATCHED
                        ? List.of(find)
                        : List.of(find, new RowStage.Filter<>(PairJoin.IS_FOUND)),
                spec.probe().columns().concat(RowType.of(PairJoin.FOUND)),
                Stream::of);
    }

    private Flux<PendingTable> append(
            Flux<PendingTable> probe,
            List<RowStage<PartitionedTable>> stages,
            RowType output,
            Function<Symbol, Stream<Symbol>> successors) {
        return probe.map(table -> table.then(
                () -> stages.stream()
                        .map(stage -> stage.map(context.query()::share))
                        .toList(),
                output,
                successors));
    }

    private Stream<Symbol> withEqualColumns(Symbol probeColumn) {
        List<Symbol> keys = spec.probe().keys();
        return Stream.concat(
                Stream.of(probeColumn),
                IntStream.range(0, keys.size())
                        .filter(i -> keys.get(i).equals(probeColumn))
                        .mapToObj(spec.build().keys()::get));
    }

    private List<PartitionedTable> buildRows(KernelContext step) {
        JoinIndex<Columns> opened = index.map(step::open);
        List<RowStage<Columns>> stages = new ArrayList<>();
        if (!spec.hasCondition() && !index.layout().isUnique()) {
            // Only the row that stands for each key was flagged.
            stages.add(new RowStage.Find<>(PairJoin.FOUND, index.keys(), opened, null));
            stages.add(new RowStage.Fetch<>(
                    PairJoin.FOUND, opened.rows(), List.of(JoinBuild.MATCHED), RowStage.Rows.OPTIONAL));
        }
        Term matched = T.coalesce(JoinBuild.MATCHED, Term.Literal.FALSE);
        stages.add(new RowStage.Filter<>(spec.build().keep() == Keep.MATCHED ? matched : T.not(matched)));
        Columns rows = PipelineRun.of(opened.rows(), stages).rows(buildColumns(spec.output()::contains));
        return rows.rows() == 0
                ? List.of()
                : step.emitBounded(rows.conform(spec.output()), index.rows().partition());
    }
}
