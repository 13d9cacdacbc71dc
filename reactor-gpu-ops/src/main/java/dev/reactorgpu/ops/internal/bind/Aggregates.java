package dev.reactorgpu.ops.internal.bind;

import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.plan.Magnitudes;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Reduction;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds one aggregate: the folds that its functions need, and their results in terms of those. */
public final class Aggregates implements Measure.States {
    private final Relation input;
    private final Plan rows;
    private final Magnitudes magnitudes = new Magnitudes();
    private final Map<List<Object>, Reduction> reductions = new LinkedHashMap<>();

    private Aggregates(Relation input) {
        this.input = input;
        rows = input.soFar();
    }

    public static Plan bind(Relation input, List<Syntax.Output> keys, List<Measure> measures) {
        List<Named> groups = keys.stream()
                .map(key -> new Named(key.name(), input.key(key.value())))
                .toList();
        return bind(
                input,
                groups,
                measures,
                measures.stream().map(measure -> input.term(measure.argument())).toList());
    }

    /** Takes a column of the input for each group key, and a term for each measure. */
    static Plan bind(Relation input, List<Named> groups, List<Measure> measures, List<Term> arguments) {
        List<String> keys = groups.isEmpty()
                ? List.of(input.column(Term.Literal.TRUE).name())
                : groups.stream()
                        .map(group -> ((Term.Column) group.term()).name())
                        .distinct()
                        .toList();
        List<Term> values = new ArrayList<>(arguments);
        boolean distinct = measures.stream().anyMatch(measure -> measure.kind() == Measure.Kind.COUNT_DISTINCT);
        Aggregates states = new Aggregates(distinct ? withDistinctValues(input, keys, measures, values) : input);
        List<Named> columns = new ArrayList<>(groups);
        for (int i = 0; i < measures.size(); i++) {
            columns.add(new Named(measures.get(i).name(), measures.get(i).lower(values.get(i), states)));
        }
        Plan folded = Plan.of(new Node.Aggregate(keys, List.copyOf(states.reductions.values())), states.input.plan());
        return (groups.isEmpty() ? Plan.of(new Node.SingleRow(), folded) : folded).project(columns);
    }

    /**
     * Gives each distinct argument rows of its own, with each value once for each key and nulls for the other arguments.
     * Functions skip nulls, so one plain aggregate then serves all. Replaces each value by its column in the result.
     */
    private static Relation withDistinctValues(
            Relation input, List<String> keys, List<Measure> measures, List<Term> values) {
        List<Term.Column> sources = new ArrayList<>();
        // The empty string stands for the rows as they are.
        List<String> branchOf = new ArrayList<>();
        for (int i = 0; i < measures.size(); i++) {
            Measure.Kind kind = measures.get(i).kind();
            Terms terms = new Terms(measures.get(i).text());
            Term value = values.get(i);
            if (kind == Measure.Kind.COUNT) {
                value = terms.choose(terms.isNull(value), new Term.Literal(null, ValueType.BOOL), Term.Literal.TRUE);
            } else {
                value = kind == Measure.Kind.COUNT_DISTINCT ? terms.key(value) : terms.comparable(value);
            }
            sources.add(input.column(value));
            branchOf.add(kind == Measure.Kind.COUNT_DISTINCT ? sources.get(i).name() : "");
            values.set(i, new Term.Column(input.binder().freshName(), value.type()));
        }
        Plan all = input.plan();
        List<Plan> branches = new ArrayList<>();
        for (String branch : new LinkedHashSet<>(branchOf)) {
            Plan rows = branch.isEmpty()
                    ? all
                    : Plan.of(
                            new Node.Aggregate(
                                    Stream.concat(keys.stream(), Stream.of(branch))
                                            .distinct()
                                            .toList(),
                                    List.of()),
                            all);
            List<Named> columns = new ArrayList<>(Named.columns(rows.schema(), keys));
            for (int i = 0; i < values.size(); i++) {
                columns.add(new Named(
                        values.get(i).toString(),
                        branchOf.get(i).equals(branch)
                                ? sources.get(i)
                                : new Term.Literal(null, sources.get(i).type())));
            }
            branches.add(rows.project(columns));
        }
        return new Relation(
                input.binder(), branches.size() == 1 ? branches.get(0) : Plan.of(new Node.Union(), branches));
    }

    @Override
    public Term fold(Kernels.Fold fold, Term value) {
        return state(fold, value, null);
    }

    @Override
    public BigDecimal magnitude(Term decimal) {
        return magnitudes.of(decimal, rows);
    }

    /** Only files are known to keep the promise of their schema. */
    private boolean isNeverNull(Term value) {
        return value instanceof Term.Literal literal
                ? literal.value() != null
                : value instanceof Term.Column column
                        && !Schemas.field(rows.schema(), column.name()).isNullable()
                        && isFromFiles(rows);
    }

    private static boolean isFromFiles(Plan plan) {
        Node node = plan.node();
        return node instanceof Node.Scan
                || ((node instanceof Node.Filter || node instanceof Node.Project) && isFromFiles(plan.input(0)));
    }

    @Override
    public Term spread(Term value) {
        Term.Column count = state(Kernels.Fold.SUM, Measure.presence(value), null);
        Term.Column sum = state(Kernels.Fold.SUM, value, null);
        return state(Kernels.Fold.SUM, Term.Literal.of(0.0), new Reduction.Spread(count.name(), sum.name()));
    }

    private Term.Column state(Kernels.Fold fold, Term value, Reduction.@Nullable Spread spread) {
        // One count of the rows serves for all values that are never null.
        boolean countsRows = fold == Kernels.Fold.COUNT && isNeverNull(value);
        Reduction reduction = reductions.computeIfAbsent(
                Arrays.asList(fold, countsRows ? null : value.withoutSources(), spread),
                key -> new Reduction(
                        fold, input.column(value).name(), input.binder().freshName(), spread));
        return new Term.Column(reduction.output(), fold.result(value.type()));
    }
}
