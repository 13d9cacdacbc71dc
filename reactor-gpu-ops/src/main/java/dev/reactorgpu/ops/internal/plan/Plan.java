package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A node with its inputs. Immutable, and told apart by identity. */
public final class Plan implements Serializable {
    private static final long serialVersionUID = 1L;

    private final PlanNode node;
    private final List<Plan> inputs;
    private final RowType output;

    private Plan(PlanNode node, List<Plan> inputs, RowType output) {
        this.node = node;
        this.inputs = inputs;
        this.output = output;
    }

    public static Plan of(PlanNode node, Plan... inputs) {
        return of(node, List.of(inputs));
    }

    public static Plan of(PlanNode node, List<Plan> inputs) {
        return new Plan(
                node, inputs, node.output(inputs.stream().map(Plan::output).toList()));
    }

    public PlanNode node() {
        return node;
    }

    public List<Plan> inputs() {
        return inputs;
    }

    public Plan input(int index) {
        return inputs.get(index);
    }

    public RowType output() {
        return output;
    }

    public List<Symbol> symbols() {
        return output.symbols();
    }

    public <R> R accept(PlanVisitor<R> visitor) {
        return node.accept(visitor, this);
    }

    /** Gives this very plan if no input changes. */
    public Plan withInputs(List<Plan> others) {
        if (others.equals(inputs)) {
            return this;
        }
        boolean sameColumns = IntStream.range(0, inputs.size())
                .allMatch(i -> others.get(i).output.equals(input(i).output));
        return sameColumns ? new Plan(node, others, output) : of(node, others);
    }

    public Plan mapInputs(UnaryOperator<Plan> change) {
        List<Plan> changed = new ArrayList<>(inputs.size());
        for (Plan input : inputs) {
            changed.add(change.apply(input));
        }
        return withInputs(changed);
    }

    /** Changes every node, each after its inputs. */
    public Plan mapNodes(UnaryOperator<PlanNode> change) {
        Plan below = mapInputs(input -> input.mapNodes(change));
        PlanNode changed = change.apply(node);
        return changed.equals(node) ? below : of(changed, below.inputs);
    }

    /** Adds no node that would change nothing, and nor do the next three. */
    public Plan project(ProjectNode projection) {
        return projection.assignments().isEmpty() && projection.columns().equals(symbols())
                ? this
                : of(projection, this);
    }

    public Plan select(List<Symbol> columns) {
        return project(new ProjectNode(columns, Map.of()));
    }

    /** Adds columns at the end, in the map's order. */
    public Plan with(Map<Symbol, Term> added) {
        return added.isEmpty()
                ? this
                : project(new ProjectNode(Lists.concat(symbols(), added.keySet()), new LinkedHashMap<>(added)));
    }

    public Plan filter(List<Term> conditions) {
        return conditions.isEmpty() ? this : of(new FilterNode(Conditions.all(conditions), symbols()), this);
    }

    /** Whether it only chooses and renames columns. */
    public boolean isSelection() {
        return node instanceof ProjectNode project && project.isSelection();
    }

    /** For a node with one input, the output columns that have the values of an input column. */
    public Stream<Symbol> copiesOf(Symbol source) {
        UnaryNode unary = (UnaryNode) node;
        return symbols().stream().filter(column -> source.equals(unary.sourceOf(column, input(0).output)));
    }

    /** This plan and all below it, each before its inputs. */
    public Stream<Plan> walk() {
        Stream.Builder<Plan> all = Stream.builder();
        walk(0, (plan, depth) -> all.add(plan));
        return all.build();
    }

    private void walk(int depth, BiConsumer<Plan, Integer> action) {
        action.accept(this, depth);
        for (Plan input : inputs) {
            input.walk(depth + 1, action);
        }
    }

    /** What its scans read, from left to right. */
    public Stream<TableSnapshot> tables() {
        return walk().flatMap(step -> step.node instanceof ScanNode scan ? Stream.of(scan.table()) : Stream.empty());
    }

    /** A line for each node, indented under its consumer. */
    public String render(Function<Plan, String> line) {
        StringBuilder text = new StringBuilder();
        walk(
                0,
                (plan, depth) ->
                        text.append("  ".repeat(depth)).append(line.apply(plan)).append('\n'));
        return text.toString();
    }
}
