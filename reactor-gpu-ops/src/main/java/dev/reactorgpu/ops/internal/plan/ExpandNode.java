package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Gives each row once for each projection, in any order.
 *
 * @param projections at least one, all with the same columns. Unlike in a node of their own, a null literal may be of any type
 */
public record ExpandNode(List<ProjectNode> projections) implements UnaryNode {
    private static final int MOST_DESCRIBED = 8;

    @Override
    public Set<Trait> traits() {
        Set<Trait> traits = EnumSet.complementOf(EnumSet.of(Trait.KEEPS_ORDER));
        projections.forEach(projection -> traits.retainAll(projection.traits()));
        return traits;
    }

    @Override
    public Requirements requirements() {
        return Requirements.NONE;
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        return projections.stream()
                .flatMap(projection -> projection.columns().stream().map(projection::definition))
                .flatMap(term -> term.symbols().stream())
                .collect(Collectors.toSet());
    }

    @Override
    public RowType output(RowType input) {
        List<Symbol> columns = projections.get(0).columns();
        Map<Symbol, Term> sources = new HashMap<>();
        for (Symbol column : columns) {
            Symbol source = sourceOf(column, input);
            sources.put(column, source != null ? source : Term.Literal.nullOf(column.type()));
        }
        return input.project(columns, sources);
    }

    @Override
    public @Nullable Symbol sourceOf(Symbol output, RowType input) {
        return projections.get(0).definition(output) instanceof Symbol source
                        && projections.stream()
                                .allMatch(other -> other.definition(output).equals(source))
                ? source
                : null;
    }

    @Override
    public UnaryNode narrowedTo(List<Symbol> needed) {
        return new ExpandNode(projections.stream()
                .map(projection -> ProjectNode.of(needed, projection::definition))
                .toList());
    }

    @Override
    public String describe() {
        return projections.stream()
                .limit(MOST_DESCRIBED)
                .map(ProjectNode::describeColumns)
                .collect(Collectors.joining(
                        ", ",
                        "Expand ",
                        projections.size() > MOST_DESCRIBED ? ", and so on to " + projections.size() : ""));
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitExpand(this, plan);
    }
}
