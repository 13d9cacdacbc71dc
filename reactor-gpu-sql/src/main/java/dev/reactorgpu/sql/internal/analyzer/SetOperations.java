package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.analyzer.Analyzer;
import dev.reactorgpu.ops.internal.analyzer.SetAnalyzer;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxTrees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSetOperator;

/** UNION, INTERSECT and EXCEPT. Columns are matched by position, and have the names of the first query's. */
final class SetOperations {
    private static final int MOST_BRANCHES = 1_000;

    private final QueryAnalyzer level;

    SetOperations(QueryAnalyzer level) {
        this.level = level;
    }

    QueryRows analyze(SqlCall call) {
        boolean all = isAll(call);
        if (call.getKind() == SqlKind.UNION) {
            List<SqlNode> branches =
                    SyntaxTrees.flatten(call, link -> link.getKind() == SqlKind.UNION && (!all || isAll(link)));
            QueryRows rows = unionAll(branches.stream().map(level::query).toList(), branches);
            return all ? rows : Aggregation.distinct(rows);
        }
        JoinKind kind = call.getKind() == SqlKind.INTERSECT ? JoinKind.SEMI : JoinKind.ANTI;
        Analyzer analyzer = level.analysis.analyzer;
        return combine(
                call.getOperandList().stream().map(level::query).toList(),
                call.getOperandList(),
                sides -> SetAnalyzer.analyze(analyzer.open(sides.get(0)), analyzer.open(sides.get(1)), kind, all));
    }

    private static boolean isAll(SqlNode call) {
        return ((SqlSetOperator) ((SqlCall) call).getOperator()).isAll();
    }

    /** Takes the place of each branch, for errors. */
    QueryRows unionAll(List<QueryRows> branches, List<SqlNode> places) {
        if (branches.size() > MOST_BRANCHES) {
            throw new QueryError(
                    places.get(MOST_BRANCHES),
                    "A union can have " + MOST_BRANCHES
                            + " queries, and VALUES so many rows unless all are constants.");
        }
        return combine(branches, places, plans -> plans.size() == 1 ? plans.get(0) : Plan.of(new UnionNode(), plans));
    }

    /** The step gets plans with the same columns, which are the queries' own and then the bindings. */
    private QueryRows combine(List<QueryRows> branches, List<SqlNode> places, Function<List<Plan>, Plan> step) {
        List<ValueType> types = commonTypes(branches, places);
        List<List<Term>> values = branches.stream()
                .map(branch -> branch.relation().localize(cast(branch, types)))
                .toList();
        List<Term> outerValues =
                Relation.bindAlike(branches.stream().map(QueryRows::relation).toList());
        List<String> names = QueryRows.distinct(
                Lists.concat(branches.get(0).names(), Collections.nCopies(outerValues.size(), "outer")));
        List<ValueType> allTypes =
                Lists.concat(types, outerValues.stream().map(Term::type).toList());
        List<Symbol> columns = IntStream.range(0, names.size())
                .mapToObj(i -> level.analysis.named(names.get(i), allTypes.get(i)))
                .toList();
        List<Plan> plans = new ArrayList<>();
        for (QueryRows branch : branches) {
            Relation rows = branch.relation();
            Iterator<Term> next = Lists.concat(
                            values.get(plans.size()),
                            outerValues.stream()
                                    .map(value -> rows.binding(value).value())
                                    .toList())
                    .iterator();
            plans.add(rows.plan().project(ProjectNode.of(columns, column -> next.next())));
        }
        Plan plan = step.apply(plans);
        Iterator<Symbol> bound = plan.symbols().listIterator(types.size());
        List<Relation.Binding> bindings = outerValues.stream()
                .map(value -> new Relation.Binding(
                        value,
                        bound.next(),
                        branches.stream()
                                .anyMatch(branch ->
                                        branch.relation().binding(value).nullable())))
                .toList();
        return branches.get(0).with(level.oneRow().replacedBy(plan, bindings), plan.symbols());
    }

    static List<ValueType> commonTypes(List<QueryRows> branches, List<SqlNode> places) {
        List<Term> widest = new ArrayList<>(branches.get(0).values());
        for (int i = 1; i < branches.size(); i++) {
            List<Scope.Column> columns = branches.get(i).columns();
            if (columns.size() != widest.size()) {
                throw new QueryError(
                        places.get(i),
                        "This has " + columns.size() + " columns, but what comes before it has " + widest.size() + ".");
            }
            for (int at = 0; at < columns.size(); at++) {
                Term own = Literal.nullOf(columns.get(at).value().type());
                ValueType type = new TermBuilder(columns.get(at).name())
                        .findCommon(Literal.nullOf(widest.get(at).type()), own);
                if (type == null) {
                    throw new QueryError(
                            places.get(i),
                            "Column " + (at + 1) + " is " + own.type() + " here and "
                                    + widest.get(at).type() + " before, which have no common type.");
                }
                widest.set(at, Literal.nullOf(type));
            }
        }
        return widest.stream().map(Term::type).toList();
    }

    static List<Term> cast(QueryRows rows, List<ValueType> types) {
        Iterator<ValueType> next = types.iterator();
        return rows.columns().stream()
                .map(column -> new TermBuilder("the common type of \"" + column.name() + "\"")
                        .cast(column.value(), next.next()))
                .toList();
    }
}
