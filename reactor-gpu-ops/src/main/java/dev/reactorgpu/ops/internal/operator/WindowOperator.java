package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Computes a window's columns in passes over the sorted rows. Each pass carries a few rows along, so a partition can be of any size. */
public final class WindowOperator {
    private static final TermBuilder T = new TermBuilder("a window");
    private static final Term ZERO = Literal.of(0);
    private static final Term ONE = Literal.of(1);
    private static final MemoryEstimate SHIFTING = MemoryEstimate.timesInput(3);

    private final OperatorContext context;
    private final WindowNode node;
    private final Map<Symbol, Term> results = new HashMap<>();
    private Flux<PartitionedTable> rows;

    private WindowOperator(OperatorContext context, WindowNode node, Flux<PartitionedTable> input) {
        this.context = context;
        this.node = node;
        rows = input;
    }

    public static Flux<PartitionedTable> apply(
            OperatorContext context, Flux<PartitionedTable> input, WindowNode node, RowType output) {
        WindowOperator window = new WindowOperator(context, node, input);
        window.addPasses();
        return Pipelines.run(
                context,
                RowOperators.project(
                        Pipelines.of(window.rows), new ProjectNode(output.symbols(), window.results), output));
    }

    private void addPasses() {
        Symbol ownRowNumber = node.ranks().get(WindowNode.Rank.ROW_NUMBER);
        Symbol rank = node.ranks().get(WindowNode.Rank.RANK);
        Symbol denseRank = node.ranks().get(WindowNode.Rank.DENSE_RANK);
        Symbol rowNumber = ownRowNumber != null ? ownRowNumber : Symbol.scratch("rowNumber", ValueType.INT64);
        Term startsPeers = rank != null || denseRank != null ? startsPeers() : Literal.FALSE;

        List<StateColumn> state = new ArrayList<>(node.running());
        if (ownRowNumber != null || rank != null || !node.offsets().isEmpty()) {
            state.add(StateColumn.of(rowNumber, Reducer.SUM, ONE, Reducer.SUM));
        }
        if (denseRank != null) {
            state.add(StateColumn.of(denseRank, Reducer.SUM, T.choose(startsPeers, ONE, ZERO), Reducer.SUM));
        }
        if (!state.isEmpty()) {
            running(state);
        }
        node.frames().forEach(frame -> rows = FramePass.apply(context, rows, frame));
        if (rank != null) {
            running(List.of(StateColumn.of(rank, Reducer.MAX, T.choose(startsPeers, rowNumber, ZERO), Reducer.MAX)));
        }
        node.offsets().stream()
                .collect(Collectors.groupingBy(WindowNode.Offset::rows, TreeMap::new, Collectors.toList()))
                .forEach((distance, offsets) -> {
                    Map<Term, Symbol> shifted = shift(
                            Lists.concat(
                                    List.of(rowNumber),
                                    offsets.stream()
                                            .map(WindowNode.Offset::value)
                                            .toList()),
                            distance);
                    // Row numbers start again in each partition, so they are the right distance apart only within one.
                    Term inside =
                            T.equal(requireNonNull(shifted.get(rowNumber)), T.add(rowNumber, Literal.of(distance)));
                    offsets.forEach(offset -> results.put(
                            offset.output(),
                            T.choose(
                                    inside,
                                    requireNonNull(shifted.get(offset.value())),
                                    Literal.nullOf(offset.value().type()))));
                });
    }

    /** Whether the row is the first of those that tie in its partition. */
    private Term startsPeers() {
        List<Symbol> keys = Lists.concat(node.partition(), node.order().keys());
        Map<Term, Symbol> before = shift(Lists.concat(List.of(Literal.TRUE), keys), -1);
        List<Term> reasons = new ArrayList<>(List.of(T.isNull(requireNonNull(before.get(Literal.TRUE)))));
        keys.forEach(key -> reasons.add(T.not(T.same(key, requireNonNull(before.get(key))))));
        return T.or(reasons);
    }

    private void running(List<StateColumn> state) {
        boolean onePartition = node.partition().isEmpty();
        RunningReducer reducer =
                new RunningReducer(onePartition ? List.of(Columns.ONE_GROUP) : node.partition(), state);
        List<Symbol> added = StateColumn.symbols(state);
        rows = new CarryingStage(context, reducer.memory())
                .apply(
                        Batching.toFit(context, rows, reducer.memory()),
                        (carry, input) -> {
                            Columns own = reducer.update(onePartition ? input.inOneGroup() : input);
                            Columns merged = reducer.merge(
                                    carry == null ? own : input.step().concatenate(List.of(carry, own)));
                            int end = merged.rows();
                            return new CarryingStage.Advanced(
                                    input.beside(merged.select(added).slice(end - input.rows(), end)),
                                    merged.slice(end - 1, end));
                        },
                        null);
    }

    /** Adds a column for each term, with its value so many rows later, or earlier if that is negative, whatever the partition. */
    private Map<Term, Symbol> shift(List<Term> terms, int distance) {
        Map<Term, Symbol> columns = new LinkedHashMap<>();
        terms.forEach(term -> columns.computeIfAbsent(term, unused -> Symbol.scratch("shifted", term.type())));
        Map<Symbol, Term> assignments = new LinkedHashMap<>();
        columns.forEach((term, column) -> assignments.put(column, term));
        RowType added = RowType.of(columns.values());
        UnaryOperator<Columns> values = input -> input.compute(assignments).as(added);
        CarryingStage stage = new CarryingStage(context, SHIFTING);
        rows = distance < 0
                ? stage.apply(rows, (carry, input) -> lag(carry, input, values.apply(input), -distance), null)
                : stage.apply(
                        rows,
                        (carry, input) -> lead(carry, input, values, distance),
                        rest -> rest.conform(rest.type().concat(added)));
        return columns;
    }

    private static CarryingStage.Advanced lag(@Nullable Columns carry, Columns input, Columns values, int distance) {
        KernelContext step = input.step();
        Columns all = carry == null ? values : step.concatenate(List.of(carry, values));
        int missing = Math.min(input.rows(), distance - (all.rows() - input.rows()));
        Columns earlier =
                step.concatenate(List.of(step.nulls(values.type(), missing), all.slice(0, input.rows() - missing)));
        return new CarryingStage.Advanced(
                input.beside(earlier), all.slice(Math.max(0, all.rows() - distance), all.rows()));
    }

    /** Holds back the rows whose later values have not arrived. */
    private static CarryingStage.Advanced lead(
            @Nullable Columns carry, Columns input, UnaryOperator<Columns> values, int distance) {
        Columns all = carry == null ? input : input.step().concatenate(List.of(carry, input));
        int ready = Math.max(0, all.rows() - distance);
        Columns later = values.apply(all).slice(all.rows() - ready, all.rows());
        return new CarryingStage.Advanced(all.slice(0, ready).beside(later), all.slice(ready, all.rows()));
    }
}
