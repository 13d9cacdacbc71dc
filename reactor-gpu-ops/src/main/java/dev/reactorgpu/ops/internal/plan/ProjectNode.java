package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Gives these columns.
 *
 * @param assignments how some of them are computed from the input's columns. The others are passed on
 */
public record ProjectNode(List<Symbol> columns, Map<Symbol, Term> assignments) implements UnaryNode {
    private static final int LONGEST_SPELLED = 100;

    /** Takes a term for each column. */
    public static ProjectNode of(List<Symbol> columns, Function<Symbol, Term> definition) {
        Map<Symbol, Term> assignments = new LinkedHashMap<>();
        for (Symbol column : columns) {
            Term term = definition.apply(column);
            if (!term.equals(column)) {
                assignments.put(column, term);
            }
        }
        return new ProjectNode(columns, assignments);
    }

    public Term definition(Symbol column) {
        return assignments.getOrDefault(column, column);
    }

    /** Whether it only chooses and renames columns. */
    public boolean isSelection() {
        return assignments.values().stream().allMatch(Symbol.class::isInstance);
    }

    static Set<Trait> rowWise(boolean canFail) {
        return canFail ? EnumSet.complementOf(EnumSet.of(Trait.NEVER_FAILS)) : EnumSet.allOf(Trait.class);
    }

    @Override
    public Set<Trait> traits() {
        return rowWise(assignments.values().stream().anyMatch(Term::canFail));
    }

    /** Rules ask this for each column, and only one trait depends on the terms. */
    @Override
    public boolean has(Trait trait) {
        return (trait == Trait.NEVER_FAILS ? traits() : rowWise(true)).contains(trait);
    }

    @Override
    public Requirements requirements() {
        return Requirements.NONE;
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        return assignments.values().stream()
                .flatMap(term -> term.symbols().stream())
                .toList();
    }

    @Override
    public RowType output(RowType input) {
        return input.project(columns, assignments);
    }

    @Override
    public @Nullable Symbol sourceOf(Symbol output, RowType input) {
        return definition(output) instanceof Symbol source ? source : null;
    }

    @Override
    public UnaryNode narrowedTo(List<Symbol> needed) {
        return needed.size() == columns.size() ? this : of(needed, this::definition);
    }

    @Override
    public String describe() {
        return "Project " + describeColumns();
    }

    String describeColumns() {
        return columns.stream().map(this::describe).toList().toString();
    }

    private String describe(Symbol column) {
        Term term = definition(column);
        String full = term.toString();
        // What a function was built from can be far longer than what the user wrote.
        String text = term instanceof Term.Call call && full.length() > LONGEST_SPELLED
                ? (column.label().startsWith("$") ? "part of " : "") + call.source()
                : full;
        return text.equals(column.label()) ? text : text + " as " + column;
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitProject(this, plan);
    }
}
