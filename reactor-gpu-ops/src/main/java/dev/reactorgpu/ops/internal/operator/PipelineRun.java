package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.kernel.FusedKernels;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes rows through some stages, inside one step. It fuses as many as the backend can, and runs the others on their own. If a fused stage
 * fails, those that can fail run again on their own, and so give the error that they would have given without fusion. For one use.
 */
final class PipelineRun {
    /** Compiling the checks of more terms than this in one kernel takes too long. */
    private static final int MOST_CHECKED = 32;

    /** A table of groups may take this part of the budget. */
    private static final int GROUP_TABLES_IN_BUDGET = 4;

    private final KernelContext step;
    private final @Nullable FusedKernels fused;
    private final long mostRows;

    /** Has the nullability and the metadata of the result's columns. */
    private final RowType result;

    /** How many rows went in, and how many each filter has kept. */
    private final List<Long> counts = new ArrayList<>();

    // What is left to do.
    private Columns source;
    private int from;
    private int to;
    private List<RowStage<Columns>> stages;

    private boolean faulted;
    private final Set<String> unfused = new LinkedHashSet<>();

    /** Ends a run that would make a table of more rows than it may. Its parts can be run in its place. */
    static final class TooManyRows extends RuntimeException {
        private static final long serialVersionUID = 1L;

        final long rows;

        private TooManyRows(long rows) {
            super(null, null, false, false);
            this.rows = rows;
        }
    }

    private PipelineRun(
            Columns source, int from, int to, List<RowStage<Columns>> stages, RowType result, long mostRows) {
        step = source.step();
        fused = step.kernels().fused();
        this.source = source;
        this.from = from;
        this.to = to;
        this.stages = DictionaryTerms.precompute(stages, to - from);
        this.result = result;
        this.mostRows = mostRows;
        counts.add((long) to - from);
    }

    /** The table must be among the step's inputs. */
    static PipelineRun of(KernelContext step, PendingTable table, long mostRows) {
        Columns source = table.source().stream()
                .map(step::open)
                .reduce(Columns::beside)
                .orElseGet(() -> step.nulls(RowType.of(), table.to()));
        List<RowStage<Columns>> stages = table.stages().stream()
                .map(stage -> stage.<Columns>map(step::open))
                .toList();
        return new PipelineRun(source, table.from(), table.to(), stages, table.columns(), mostRows);
    }

    /** For all of the rows, however many are left. */
    static PipelineRun of(Columns rows, List<RowStage<Columns>> stages) {
        return new PipelineRun(rows, 0, rows.rows(), stages, rows.type(), Long.MAX_VALUE);
    }

    /** Known once the run has given its result. */
    long rowsAfter(int filters) {
        return filters < counts.size() ? counts.get(filters) : 0;
    }

    boolean isFused() {
        return fused != null && unfused.isEmpty();
    }

    /** What a backend with fused kernels had to run apart. */
    Set<String> unfused() {
        return fused == null ? Set.of() : unfused;
    }

    /** Some of the result's columns. */
    Columns rows(List<Symbol> columns) {
        return finish(columns).as(result.select(columns));
    }

    /** A row for each group, with its keys and then the reductions under their symbols. */
    Columns groups(List<Symbol> keys, Map<Term.Reduce, Symbol> results) {
        Map<Symbol, Term> operands = new LinkedHashMap<>();
        List<FusedKernels.Reduction> reductions = new ArrayList<>();
        for (Term.Reduce reduce : results.keySet()) {
            Symbol operand = Symbol.scratch("operand", reduce.argument().type());
            operands.put(operand, reduce.argument());
            reductions.add(new FusedKernels.Reduction(reduce.reducer(), operand));
        }
        stages = Lists.concat(stages, List.of(new RowStage.Project<>(operands)));
        List<Symbol> columns = Lists.concat(keys, operands.keySet());
        RowType type = result.select(keys).concat(RowType.of(results.values()));
        if (fused != null && fused.canAggregate(keys, reductions)) {
            runUnfusable(columns);
            FusedKernels.Outcome outcome = from == to
                    ? new FusedKernels.Done(null, List.of())
                    : fused.groups(
                            pipeline(stages),
                            keys,
                            reductions,
                            step.engine().semaphore().limit() / GROUP_TABLES_IN_BUDGET);
            if (outcome instanceof FusedKernels.Done done) {
                return take(done, type);
            }
            faulted |= outcome instanceof FusedKernels.Faulted;
        }
        unfused.add("its reductions");
        Columns rows = finish(columns);
        return rows.rows() == 0
                ? step.nulls(type, 0)
                : step.own(
                        step.kernels()
                                .aggregate(
                                        rows.select(keys).batch(),
                                        rows.select(List.copyOf(operands.keySet()))
                                                .typed(),
                                        reductions.stream()
                                                .map(FusedKernels.Reduction::reducer)
                                                .toList()),
                        type);
    }

    private Columns finish(List<Symbol> columns) {
        Columns rows = null;
        while (rows == null) {
            runUnfusable(columns);
            rows = runFirst(stages.size(), columns);
        }
        return rows;
    }

    /** What keeps the stage from being fused, if anything does. */
    private Optional<String> obstacle(RowStage<Columns> stage) {
        FusedKernels kernels = fused;
        if (kernels == null) {
            return Optional.of("every stage");
        } else if (stage.terms().stream().filter(Term::canFail).count() > (faulted ? 0 : MOST_CHECKED)) {
            return Optional.of("terms that can fail");
        }
        return stage.terms().stream()
                .filter(term -> !kernels.canCompute(term))
                .findFirst()
                .map(term -> term instanceof Term.Call call ? call.source() : "a nested constant");
    }

    /** Runs the stages up to the last one that cannot be fused. */
    private void runUnfusable(List<Symbol> columns) {
        for (int next = 0; next < stages.size(); next++) {
            Optional<String> obstacle = obstacle(stages.get(next));
            if (obstacle.isPresent()) {
                unfused.add(obstacle.get());
                List<RowStage<Columns>> rest = stages.subList(next + 1, stages.size());
                Columns rows = runFirst(next, needs(stages.subList(next, stages.size()), columns));
                if (rows != null) {
                    source = runAlone(stages.get(next), rows, needs(rest, columns));
                    from = 0;
                    to = source.rows();
                    stages = rest;
                }
                next = -1;
            }
        }
    }

    /** The columns that must go into the stages for these to come out. */
    private static List<Symbol> needs(List<RowStage<Columns>> stages, List<Symbol> columns) {
        Set<Symbol> needed = new LinkedHashSet<>(columns);
        for (int i = stages.size() - 1; i >= 0; i--) {
            stages.get(i).adds().forEach(needed::remove);
            needed.addAll(stages.get(i).reads());
        }
        return List.copyOf(needed);
    }

    /** Runs so many stages, all of which can be fused. It gives null if one of them has failed, which then cannot be any more. */
    private @Nullable Columns runFirst(int count, List<Symbol> columns) {
        RowType type = RowType.of(columns);
        if (from == to) {
            return step.nulls(type, 0);
        } else if (count == 0
                || (count == 1 && stages.get(0) instanceof RowStage.Project && to - from == source.rows())) {
            requireFewEnough(to - from);
            return count == 0 ? source.select(columns).slice(from, to) : runAlone(stages.get(0), source, columns);
        }
        FusedKernels.Outcome outcome =
                requireNonNull(fused).rows(pipeline(stages.subList(0, count)), columns, mostRows);
        if (outcome instanceof FusedKernels.TooMany many) {
            requireFewEnough(many.rows());
        } else if (outcome instanceof FusedKernels.Done done) {
            return take(done, type);
        } else if (faulted) {
            throw new IllegalStateException("A stage that cannot fail has failed: " + stages);
        }
        faulted = true;
        return null;
    }

    private void requireFewEnough(long rows) {
        if (rows > mostRows) {
            throw new TooManyRows(rows);
        }
    }

    private FusedKernels.Pipeline pipeline(List<RowStage<Columns>> first) {
        return new FusedKernels.Pipeline(
                source.typed(),
                from,
                to,
                first.stream().map(stage -> stage.map(Columns::typed)).toList());
    }

    private Columns take(FusedKernels.Done done, RowType type) {
        counts.addAll(done.passed());
        Batch batch = done.batch();
        return batch == null ? step.nulls(type, 0) : step.own(batch, type);
    }

    private Columns runAlone(RowStage<Columns> stage, Columns rows, List<Symbol> columns) {
        if (rows.rows() == 0) {
            return step.nulls(RowType.of(columns), 0);
        }
        Columns done = step.freeingTemporaries(() -> SingleStages.run(stage, rows, from, columns));
        if (stage instanceof RowStage.Filter) {
            counts.add((long) done.rows());
        }
        return done;
    }
}
