package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.DistinctOnNode;
import dev.reactorgpu.ops.internal.plan.ExplodeNode;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.RepartitionNode;
import dev.reactorgpu.ops.internal.plan.SingleRowNode;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.ops.internal.plan.TransformNode;
import dev.reactorgpu.ops.internal.plan.UnaryNode;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One step under analysis. Expressions see the columns that it began with, by name, while hidden ones are added to it. */
public final class PlanBuilder {
    final Analyzer analyzer;

    private final List<Symbol> visible;
    private final Map<String, Symbol> byName;
    private final Map<Symbol, Term> pending = new LinkedHashMap<>();
    private final Map<Term, Symbol> computed = new HashMap<>();
    private Plan plan;

    PlanBuilder(Analyzer analyzer, Plan plan) {
        this.analyzer = analyzer;
        this.plan = plan;
        visible = plan.symbols();
        byName = new HashMap<>(2 * visible.size());
        visible.forEach(column -> byName.put(column.label(), column));
    }

    /** The columns that have names. */
    List<Symbol> visible() {
        return visible;
    }

    public List<String> names() {
        return visible.stream().map(Symbol::label).toList();
    }

    @Nullable
    Symbol find(String name) {
        return byName.get(name);
    }

    Symbol resolve(String name) {
        Symbol column = find(name);
        if (column == null) {
            throw unknown(name, names());
        }
        return column;
    }

    static GpuException unknown(String name, List<String> names) {
        return new GpuException("There is no column \"" + name + "\". The columns are " + names + ".");
    }

    /** The plan with all columns that were asked for so far. */
    public Plan plan() {
        plan = plan.with(pending);
        pending.clear();
        return plan;
    }

    /** The plan without the columns that are still to be added in one step. */
    Plan soFar() {
        return plan;
    }

    /** Another builder on the same rows. What it computes from them is not kept for this one. */
    PlanBuilder branch() {
        return new PlanBuilder(analyzer, plan());
    }

    /** Continues with a plan that has at least the same columns. */
    void extend(UnaryOperator<Plan> step) {
        plan = step.apply(plan());
    }

    Term term(UnresolvedExpr expression) {
        return term(expression, this::resolve);
    }

    Term term(UnresolvedExpr expression, Function<String, Term> columns) {
        return ExpressionAnalyzer.analyze(
                expression, columns, subquery -> value(analyzer.analyze(subquery)), analyzer.parameters);
    }

    /** Puts the subquery's value into every row. */
    private Term value(Plan subquery) {
        if (subquery.symbols().size() != 1) {
            throw new GpuException("A frame that is used as a value must have one column, but this one has "
                    + subquery.symbols() + ".");
        }
        Symbol own = subquery.symbols().get(0);
        Symbol value = analyzer.symbols.named(UnresolvedExpr.Subquery.TEXT, own.type());
        Plan row = Plan.of(new SingleRowNode(), subquery).project(new ProjectNode(List.of(value), Map.of(value, own)));
        extend(input -> Plan.of(
                new JoinNode(
                        JoinKind.SCALAR,
                        List.of(),
                        List.of(),
                        false,
                        Literal.TRUE,
                        Lists.concat(input.symbols(), row.symbols())),
                input,
                row));
        return value;
    }

    /** A column that holds the term. */
    Symbol column(Term term) {
        if (term instanceof Symbol column) {
            return column;
        }
        return computed.computeIfAbsent(term.withoutSources(), key -> {
            Symbol column = analyzer.symbols.hidden(term.type());
            pending.put(column, term);
            return column;
        });
    }

    /** A column that is fit to group by. */
    Symbol key(UnresolvedExpr expression) {
        return column(new TermBuilder(expression.toString()).key(term(expression)));
    }

    /** The same for each of these names. */
    List<Symbol> keys(List<String> names) {
        return names.stream().map(name -> key(new UnresolvedExpr.Name(name))).toList();
    }

    /** A column that numbers the rows with equal keys from 1, in any order. */
    Symbol rowNumber(List<Symbol> keys) {
        Symbol number = analyzer.symbols.hidden(ValueType.INT64);
        extend(rows -> Plan.of(
                new WindowNode(keys, Ordering.NONE, Map.of(WindowNode.Rank.ROW_NUMBER, number), List.of(), List.of()),
                rows));
        return number;
    }

    Ordering ordering(List<UnresolvedExpr.Sorted> keys) {
        Map<Symbol, SortOrder> orders = new LinkedHashMap<>();
        for (UnresolvedExpr.Sorted key : keys) {
            TermBuilder t = new TermBuilder(key.value().toString());
            orders.putIfAbsent(column(t.key(t.comparable(term(key.value())))), key.order());
        }
        return Ordering.of(orders);
    }

    /** Ends with a node that leaves the columns as they are. */
    public Plan then(UnaryNode node) {
        return Plan.of(node, plan()).select(visible);
    }

    public Plan filter(UnresolvedExpr condition) {
        Term term = new TermBuilder(condition.toString()).condition(term(condition));
        return plan().filter(List.of(term)).select(visible);
    }

    public Plan select(List<UnresolvedExpr.Aliased> outputs) {
        return output(outputs.stream()
                .map(output -> new Analyzer.NamedTerm(output.name(), term(output.value())))
                .toList());
    }

    Plan output(List<Analyzer.NamedTerm> outputs) {
        return analyzer.output(plan(), outputs);
    }

    /** Adds columns at the end, or in the place of those with the same names. */
    public Plan with(List<UnresolvedExpr.Aliased> added) {
        RowType before = plan.output();
        List<Analyzer.NamedTerm> outputs = new ArrayList<>(visible.size() + added.size());
        visible.forEach(column -> outputs.add(Analyzer.NamedTerm.of(column)));
        Set<String> names = new HashSet<>();
        for (UnresolvedExpr.Aliased column : added) {
            Analyzer.NamedTerm output = new Analyzer.NamedTerm(column.name(), term(column.value()));
            Symbol replaced = find(column.name());
            if (!names.add(column.name())) {
                throw Analyzer.twice(column.name());
            } else if (replaced == null) {
                outputs.add(output);
            } else {
                outputs.set(before.indexOf(replaced), output);
            }
        }
        return output(outputs);
    }

    public Plan drop(List<String> names) {
        Set<Symbol> dropped = names.stream().map(this::resolve).collect(Collectors.toSet());
        if (dropped.size() == visible.size()) {
            throw new IllegalArgumentException("There must be at least one column left after dropping " + names + ".");
        }
        return plan().select(Lists.filter(visible, column -> !dropped.contains(column)));
    }

    public Plan rename(String from, String to) {
        resolve(from);
        return rename(name -> name.equals(from) ? to : name);
    }

    public Plan rename(UnaryOperator<String> names) {
        return output(visible.stream()
                .map(column -> new Analyzer.NamedTerm(names.apply(column.label()), column))
                .toList());
    }

    public Plan sort(List<UnresolvedExpr.Sorted> keys, long limit) {
        return then(new SortNode(ordering(keys), limit));
    }

    public Plan repartition(int count, List<String> keys) {
        return then(new RepartitionNode(Lists.distinct(keys(keys)), count));
    }

    public Plan distinctOn(List<String> keys, List<UnresolvedExpr.Sorted> order) {
        return then(new DistinctOnNode(Lists.distinct(keys(keys)), ordering(order)));
    }

    public Plan explode(String name) {
        Symbol list = resolve(name);
        if (!list.type().is(Kind.LIST)) {
            throw new GpuException(
                    "Column \"" + name + "\" is " + list.type() + ", but only a list or a map can be exploded.");
        }
        return Plan.of(
                new ExplodeNode(
                        list,
                        analyzer.symbols.named(
                                name, ValueType.of(list.type().children().get(0)))),
                plan());
    }

    public Plan transform(TableOperator operator, Schema output) {
        return Plan.of(new TransformNode(operator, analyzer.symbols.columns(output)), plan());
    }
}
