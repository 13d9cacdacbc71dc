package dev.reactorgpu.sql;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.OpsInternals;
import dev.reactorgpu.ops.internal.analyzer.Analyzer;
import dev.reactorgpu.ops.internal.analyzer.Literals;
import dev.reactorgpu.ops.internal.analyzer.ParameterValues;
import dev.reactorgpu.ops.internal.analyzer.Streaming;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.execution.PreparedPlans;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.sql.internal.analyzer.QueryAnalyzer;
import dev.reactorgpu.sql.internal.parser.ParsedQuery;
import dev.reactorgpu.sql.internal.parser.QueryError;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.jspecify.annotations.Nullable;

/** A parsed query with the frames that it reads. It keeps the plans that it has made for them. Thread-safe. */
final class Statement {
    /** Each combination of the parameters' types has plans of its own. */
    private static final int MOST_SIGNATURES = 8;

    final ParsedQuery query;
    private final IdentityHashMap<SqlIdentifier, UnresolvedPlan> tables = new IdentityHashMap<>();
    private final List<UnresolvedPlan> inputs;
    private final Map<List<ValueType>, PreparedPlans> plans = RecentlyUsed.map(MOST_SIGNATURES);

    /** Takes a frame's plan for each of the query's tables, in their order. */
    Statement(ParsedQuery query, List<UnresolvedPlan> inputs) {
        this.query = query;
        this.inputs = inputs;
        IntStream.range(0, inputs.size())
                .forEach(i -> tables.put(query.references().tables().get(i), inputs.get(i)));
    }

    boolean reads(List<UnresolvedPlan> others) {
        return inputs.equals(others);
    }

    /** Throws a {@link QueryError} unless there is a value for each parameter, and no other. */
    Frame bind(Map<String, ? extends @Nullable Object> values) {
        List<String> names = query.parameters();
        if (!values.keySet().equals(new HashSet<>(names))) {
            throw new QueryError(
                    query.root(),
                    "The query has the parameters " + Lists.distinct(names) + ", but there are values for "
                            + values.keySet() + ".");
        }
        List<Literal> literals =
                names.stream().map(name -> literal(name, values.get(name))).toList();
        List<ValueType> types = literals.stream().map(Literal::type).toList();
        PreparedPlans kept = plans.computeIfAbsent(
                types,
                unused -> new PreparedPlans(plan(analyzer -> IntStream.range(0, names.size())
                        .mapToObj(i ->
                                analyzer.parameters.resolve(new UnresolvedExpr.Parameter(names.get(i), types.get(i))))
                        .toList())));
        Frame frame = OpsInternals.frame(plan(analyzer -> literals), kept, new ParameterValues(values));
        return query.mode() == ParsedQuery.Mode.RUN
                ? frame
                : OpsInternals.frame(
                        new UnresolvedPlan(new ExplainSource(frame, query.mode() == ParsedQuery.Mode.EXPLAIN_ANALYZE)));
    }

    private Literal literal(String name, @Nullable Object value) {
        try {
            return Literals.of(value).literal();
        } catch (IllegalArgumentException e) {
            throw new QueryError(query.root(), "Parameter \"" + name + "\" has a bad value. " + e.getMessage());
        }
    }

    private UnresolvedPlan plan(Function<Analyzer, List<Literal>> parameters) {
        Function<Analyzer, Plan> analysis = analyzer -> {
            try {
                return QueryAnalyzer.analyze(
                        analyzer,
                        query,
                        table -> analyzer.analyze(requireNonNull(tables.get(table))),
                        parameters.apply(analyzer));
            } catch (QueryError e) {
                throw new SqlException(e, query.text());
            }
        };
        return new UnresolvedPlan(
                        inputs.stream().distinct(), analysis, query.root().getKind() == SqlKind.ORDER_BY)
                .streaming(Streaming.AS_PLANNED);
    }
}
