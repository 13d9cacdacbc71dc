package dev.reactorgpu.sql.internal.analyzer;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.analyzer.PlanBuilder;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.analyzer.WindowAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.WindowCall;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.Conditions;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import dev.reactorgpu.ops.internal.source.values.ValuesSnapshot;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one query level so far. Columns are only added, so a term stays valid while later steps extend the rows.
 *
 * <p>A correlated subquery has no run for each outer row. Its relation holds the rows of all those runs together, and a {@link Binding}
 * tells which outer values a row belongs to. Every aggregate, window, limit and set operation then takes the bindings as further keys,
 * and the subquery ends as a join on them. A condition such as {@code inner = outer} gives a binding for nothing. Any other use of an
 * outer value takes a join with its <i>domain</i>, the distinct values that the outer rows have.
 */
final class Relation {
    private static final TermBuilder T = new TermBuilder("a correlated subquery");

    final Analysis analysis;
    final @Nullable Relation outer;

    /** Inner joins and conditions wait until the plan is needed, because a later condition may be a key. */
    private List<Plan> inputs = new ArrayList<>();

    private List<Term> conditions = new ArrayList<>();

    /** By their outer values, without sources. */
    private final Map<Term, Binding> bindings = new LinkedHashMap<>();

    /** After an aggregate, the column that each of its keys has become. */
    private Map<Term, Term> groupKeys = Map.of();

    /**
     * A value of the outer queries, and what it is for each row here.
     *
     * @param nullable whether a row in which that is null belongs to the outer rows in which it is, and not to none
     */
    record Binding(Term outer, Term value, boolean nullable) {
        Binding withValue(Term other) {
            return new Binding(outer, other, nullable);
        }

        Term matches(Term other) {
            return new Equality(value, other, nullable).condition();
        }
    }

    /** One row without columns. */
    Relation(Analysis analysis, @Nullable Relation outer) {
        this.analysis = analysis;
        this.outer = outer;
    }

    /** Other rows at the same level. */
    Relation replacedBy(Plan plan, List<Binding> bound) {
        Relation other = new Relation(analysis, outer);
        other.inputs.add(plan);
        bound.forEach(other::add);
        return other;
    }

    /** The same for the result of a step that took the columns of {@link #bindingColumns} along. */
    Relation replacedBy(Plan plan) {
        return replacedBy(plan, bindings());
    }

    /** The same rows, for a second use. */
    Relation copy() {
        return replacedBy(plan()).groupedBy(groupKeys);
    }

    /** From now on, terms that were written before the aggregate are put in terms of its keys. */
    Relation groupedBy(Map<Term, ? extends Term> keys) {
        groupKeys = new HashMap<>();
        keys.forEach((key, column) -> groupKeys.put(key.withoutSources(), column));
        groupKeys.keySet().removeIf(Literal.class::isInstance);
        return this;
    }

    /** Puts the aggregate's keys into a term. */
    Term regrouped(Term term) {
        return groupKeys.isEmpty() ? term : term.rewrite(part -> lookUp(groupKeys, part));
    }

    private static <V> @Nullable V lookUp(Map<Term, V> known, Term term) {
        if (term instanceof Term.Call call) {
            return known.keySet().stream().anyMatch(key -> key instanceof Term.Call other && other.is(call.operation()))
                    ? known.get(term.withoutSources())
                    : null;
        }
        return known.get(term);
    }

    /** Checks terms that no step will compute. */
    void requireGrouped(List<Term> terms) {
        for (Term term : terms) {
            for (Symbol column : Lists.filter(regrouped(term).symbols(), symbol -> !owns(symbol))) {
                if (outer == null) {
                    throw analysis.ungrouped(column);
                }
                outer.requireGrouped(List.of(column));
            }
        }
    }

    boolean owns(Symbol column) {
        return inputs.stream().anyMatch(input -> input.output().contains(column));
    }

    void filter(Term condition) {
        conditions.addAll(Conditions.split(regrouped(condition)));
    }

    /** The plan with everything so far. It reads no outer column. */
    Plan plan() {
        List<Term> waiting = conditions;
        conditions = new ArrayList<>();
        waiting.removeIf(this::bindsByItself);
        List<Term> local = localize(waiting, column -> false);
        if (inputs.isEmpty()) {
            RowType columns = RowType.of(analysis.hidden(ValueType.BOOL));
            inputs.add(Plan.of(
                    new ScanNode(new ValuesSnapshot(columns, List.of(List.of(Literal.TRUE))), columns, List.of())));
        }
        return set(new Joins(analysis).inner(inputs, Lists.concat(conditions, local)));
    }

    private Plan set(Plan plan) {
        inputs = new ArrayList<>(List.of(plan));
        conditions = new ArrayList<>();
        return plan;
    }

    /** Continues with a plan that has at least the same columns. */
    void extend(UnaryOperator<Plan> step) {
        set(step.apply(plan()));
    }

    private boolean bindsByItself(Term condition) {
        Equality written = outer == null ? null : Equality.of(condition);
        Equality key = written == null ? null : written.between(column -> !owns(column), this::owns);
        if (key == null || bindings.containsKey(key.left().withoutSources())) {
            return false;
        }
        add(new Binding(key.left(), key.right(), key.nullsMatch()));

        return true;
    }

    private void add(Binding binding) {
        bindings.put(binding.outer.withoutSources(), binding);
    }

    /** Empty unless the rows depend on an outer query. */
    List<Binding> bindings() {
        plan();
        return List.copyOf(bindings.values());
    }

    Binding binding(Term outerValue) {
        return requireNonNull(bindings.get(outerValue.withoutSources()));
    }

    /** Makes the value of each binding a column. */
    List<Symbol> bindingColumns() {
        List<Binding> all = bindings();
        List<Symbol> columns = columns(all.stream().map(Binding::value).toList());
        for (int i = 0; i < all.size(); i++) {
            add(all.get(i).withValue(columns.get(i)));
        }
        return Lists.distinct(columns);
    }

    /** The same rows with their bindings in new columns, so that several aggregates of one subquery can join the same rows. */
    Relation withNewBindingColumns() {
        List<Symbol> old = bindingColumns();
        Map<Symbol, Term> copies = new LinkedHashMap<>();
        List<Binding> bound = bindings().stream()
                .map(binding -> {
                    Symbol copy = analysis.named(binding.value.toString(), binding.value.type());
                    copies.put(copy, binding.value);
                    return binding.withValue(copy);
                })
                .toList();
        List<Symbol> kept = Lists.filter(plan().symbols(), column -> !old.contains(column));
        return replacedBy(plan().project(new ProjectNode(Lists.concat(kept, copies.keySet()), copies)), bound);
    }

    /** The same terms over this relation's own columns. */
    List<Term> localize(List<? extends Term> terms) {
        plan();
        return localize(terms.stream().map(this::regrouped).toList(), column -> false);
    }

    private List<Term> localize(List<Term> terms, Predicate<Symbol> isOtherSide) {
        Set<Symbol> foreign = new LinkedHashSet<>();
        List<Term> bound = terms.stream().map(this::withBindings).toList();
        bound.forEach(term ->
                foreign.addAll(Lists.filter(term.symbols(), column -> !owns(column) && !isOtherSide.test(column))));
        if (foreign.isEmpty()) {
            return bound;
        } else if (outer == null) {
            throw analysis.ungrouped(foreign.iterator().next());
        }
        Map<Symbol, Term> local = new HashMap<>();
        List<Symbol> keys = Lists.filter(foreign, column -> column.type().isComparable());
        bind(keys.stream().map(T::key).toList());
        keys.forEach(column -> local.put(column, binding(T.key(column)).value));
        fetch(outer, Lists.filter(foreign, column -> !local.containsKey(column)), local);
        return bound.stream()
                .map(term -> term.replace(column -> local.getOrDefault(column, column)))
                .toList();
    }

    private Term withBindings(Term term) {
        return bindings.isEmpty()
                ? term
                : term.rewrite(part -> Optional.ofNullable(lookUp(bindings, part))
                        .map(Binding::value)
                        .orElse(null));
    }

    /** A list or a struct cannot be a key, so it comes by the number of its outer row. */
    private void fetch(Relation from, List<Symbol> nested, Map<Symbol, Term> local) {
        if (nested.isEmpty()) {
            return;
        }
        List<Term> values = from.localize(nested);
        Symbol number = from.rowNumber(List.of(), List.of());
        Plan fetched =
                from.select(Lists.concat(values, List.of(number)), Collections.nCopies(values.size() + 1, "outer"));
        bind(List.of(number));
        inputs.add(fetched);
        conditions.add(T.equal(binding(number).value, fetched.symbols().get(nested.size())));
        IntStream.range(0, nested.size())
                .forEach(i -> local.put(nested.get(i), fetched.symbols().get(i)));
    }

    /** Gives the rows a binding for each of these outer values, which must be fit to be keys. */
    void bind(List<Term> outerValues) {
        Map<Term, Term> missing = new LinkedHashMap<>();
        outerValues.forEach(value -> missing.put(value.withoutSources(), value));
        missing.keySet().removeAll(bindings.keySet());
        if (missing.isEmpty()) {
            return;
        } else if (outer == null) {
            throw analysis.ungrouped(outerValues.get(0).symbols().iterator().next());
        }
        List<Binding> earlier = List.copyOf(bindings.values());
        List<Symbol> keys =
                outer.columns(Lists.concat(earlier.stream().map(Binding::outer).toList(), missing.values()));
        Plan domain = analysis.project(
                Plan.of(AggregateNode.of(keys, List.of()), outer.plan()),
                keys,
                keys.stream().map(Symbol::label).toList());
        Iterator<Symbol> columns = domain.symbols().iterator();
        inputs.add(domain);
        earlier.forEach(binding -> conditions.add(binding.matches(columns.next())));
        missing.values().forEach(value -> add(new Binding(value, columns.next(), true)));
    }

    /** A column that holds each term. */
    List<Symbol> columns(List<? extends Term> terms) {
        Map<Term, Symbol> computed = new HashMap<>();
        Map<Symbol, Term> added = new LinkedHashMap<>();
        List<Symbol> columns = localize(terms).stream()
                .map(term -> computed.computeIfAbsent(term.withoutSources(), unused -> analysis.column(term, added)))
                .toList();
        extend(plan -> plan.with(added));
        return columns;
    }

    /** The same with a column of its own for each. It ends the use of the terms from before an aggregate. */
    List<Symbol> compute(List<Term> terms, List<String> names) {
        Set<Symbol> columns = new LinkedHashSet<>();
        Map<Symbol, Term> added = new LinkedHashMap<>();
        for (Term term : localize(terms)) {
            if (!(term instanceof Symbol column && columns.add(column))) {
                Symbol column = analysis.named(names.get(columns.size()), term.type());
                columns.add(column);
                added.put(column, term);
            }
        }
        extend(plan -> plan.with(added));
        groupKeys = Map.of();
        return List.copyOf(columns);
    }

    /** A plan of only these values, in new columns. */
    Plan select(List<? extends Term> terms, List<String> names) {
        List<Term> local = localize(terms);
        return analysis.project(plan(), local, names);
    }

    /** Adds a column that numbers the rows with equal keys from 1. All terms must be local. */
    Symbol rowNumber(List<Symbol> keys, List<UnresolvedExpr.Sorted> order) {
        PlanBuilder rows = analysis.analyzer.open(plan());
        Term number = WindowAnalyzer.add(
                        rows, resolved(keys), order, List.of(new WindowCall.Ranking(WindowNode.Rank.ROW_NUMBER)))
                .get(0);
        set(rows.plan());
        return (Symbol) number;
    }

    static List<UnresolvedExpr> resolved(List<? extends Term> terms) {
        return terms.stream().<UnresolvedExpr>map(UnresolvedExpr.Resolved::new).toList();
    }

    /** Joins every row with every row of a table or of a subquery, which must not be used afterwards. */
    void innerJoin(Relation right) {
        inputs.addAll(right.inputs);
        conditions.addAll(right.conditions);
        right.bindings.values().forEach(binding -> conditions.add(binding.matches(binding.outer)));
    }

    /**
     * A join that keeps or drops each row here on its own, so a left, semi, anti or scalar one.
     *
     * @param right a table at this level or a subquery of it, which must not be used afterwards
     * @param on conditions on both sides and on outer queries
     */
    void join(JoinKind kind, Relation right, List<Term> on) {
        List<Term> all = new ArrayList<>(on);
        right.conditions.removeIf(
                condition -> !condition.symbols().stream().allMatch(right::owns) && all.add(condition));
        right.bindings().forEach(binding -> all.add(binding.matches(binding.outer)));
        Plan other = right.plan();
        plan();
        List<Term> local = localize(all.stream().map(this::regrouped).toList(), other.output()::contains);
        extend(plan -> new Joins(analysis).join(kind, plan, other, local));
    }

    /** Both sides keep their rows, so both need the same bindings. */
    Relation fullJoin(Relation right, Term on) {
        Term local = localizeBeside(right, on);
        bindAlike(List.of(this, right));
        bindingColumns();
        right.bindingColumns();
        List<Term> all = new ArrayList<>(List.of(local));
        List<Binding> merged = new ArrayList<>();
        for (Binding own : bindings()) {
            Binding other = right.binding(own.outer);
            all.add(own.matches(other.value));
            merged.add(new Binding(own.outer, T.coalesce(own.value, other.value), own.nullable || other.nullable));
        }
        return replacedBy(new Joins(analysis).join(JoinKind.FULL, plan(), right.plan(), all), merged);
    }

    private Term localizeBeside(Relation right, Term condition) {
        plan();
        return localize(List.of(condition), right.plan().output()::contains).get(0);
    }

    /** Gives each relation the bindings of all, and returns their outer values. */
    static List<Term> bindAlike(List<Relation> relations) {
        Map<Term, Term> values = new LinkedHashMap<>();
        relations.forEach(relation ->
                relation.bindings().forEach(binding -> values.put(binding.outer.withoutSources(), binding.outer)));
        List<Term> all = List.copyOf(values.values());
        for (Relation relation : relations) {
            relation.bind(all);
            // Beside the others' bindings, a null would be a value.
            relation.bindings.values().stream()
                    .filter(binding -> !binding.nullable)
                    .forEach(binding -> relation.conditions.add(T.not(T.isNull(binding.value))));
        }
        return all;
    }
}
