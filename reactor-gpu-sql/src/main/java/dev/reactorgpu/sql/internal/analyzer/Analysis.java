package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.analyzer.Analyzer;
import dev.reactorgpu.ops.internal.analyzer.OperationCount;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.sql.internal.parser.ParsedQuery;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxTrees;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlWithItem;

/** What the parts of one query share while it is analysed. For one thread. */
final class Analysis {
    private static final int MOST_TABLES = 1_000;
    private static final int DEEPEST = 500;
    private static final int MOST_EXPRESSIONS = 1_000_000;

    /** A query takes the stack of about so many expressions. */
    private static final int DEPTH_OF_QUERY = 4;

    final Analyzer analyzer;
    final ParsedQuery query;
    final Function<SqlIdentifier, Plan> tables;
    final List<Literal> parameters;
    final OperationCount operations = new OperationCount();
    final Instant now = Instant.now().truncatedTo(ChronoUnit.MICROS);

    /** The scope that each item of WITH was defined in, and its plan if that needs no outer query. */
    final IdentityHashMap<SqlWithItem, Optional<Scope>> definitions = new IdentityHashMap<>();

    final IdentityHashMap<SqlWithItem, Plan> commonTables = new IdentityHashMap<>();

    private final Set<Symbol> used = new HashSet<>();
    private final Map<Symbol, SqlNode> mentions = new HashMap<>();
    private int tableCount;
    private int expressionCount;
    private int depth;

    Analysis(Analyzer analyzer, ParsedQuery query, Function<SqlIdentifier, Plan> tables, List<Literal> parameters) {
        this.analyzer = analyzer;
        this.query = query;
        this.tables = tables;
        this.parameters = parameters;
    }

    TermBuilder terms(SqlNode node) {
        return new TermBuilder(query.text().of(node));
    }

    Symbol hidden(ValueType type) {
        return analyzer.symbols.hidden(type);
    }

    Symbol named(String name, ValueType type) {
        return analyzer.symbols.named(name, type);
    }

    /** The value itself if it is a column, or else a new one, whose definition it adds. */
    Symbol column(Term value, Map<Symbol, Term> added) {
        if (value instanceof Symbol column) {
            return column;
        }
        Symbol column = hidden(value.type());
        added.put(column, value);
        return column;
    }

    /** Counts a table or a query, each of which may make the plan deeper. */
    void count(SqlNode place) {
        if (++tableCount > MOST_TABLES) {
            throw new QueryError(place, "A query can have " + MOST_TABLES + " tables and SELECTs in all.");
        }
    }

    /** The same rows in columns that no other table of the query has, since a column is all that tells two tables apart. */
    Plan instance(SqlNode place, Plan table) {
        count(place);
        boolean isFirst = Collections.disjoint(used, table.symbols());
        used.addAll(table.symbols());
        return isFirst
                ? table
                : project(
                        table,
                        table.symbols(),
                        table.symbols().stream().map(Symbol::label).toList());
    }

    /** Only these values, each in a new column. */
    Plan project(Plan input, List<? extends Term> values, List<String> names) {
        Map<Symbol, Term> assignments = new LinkedHashMap<>();
        for (int i = 0; i < values.size(); i++) {
            assignments.put(named(names.get(i), values.get(i).type()), values.get(i));
        }
        return input.project(new ProjectNode(List.copyOf(assignments.keySet()), assignments));
    }

    void mention(Term column, SqlNode place) {
        column.symbols().forEach(symbol -> mentions.put(symbol, place));
    }

    /** A column that no query around the place of its use has is one that an aggregate has left behind. */
    QueryError ungrouped(Symbol column) {
        return new QueryError(
                mentions.getOrDefault(column, query.root()),
                "The column \"" + column + "\" must be in GROUP BY or inside an aggregate.");
    }

    /** Analyses a part that may have parts of its own. */
    <T> T nested(SqlNode node, Supplier<T> work) {
        int levels = SyntaxTrees.isQuery(node) ? DEPTH_OF_QUERY : 1;
        depth += levels;
        if (depth > DEEPEST) {
            throw new QueryError(
                    node,
                    "Operators can be nested " + DEEPEST + " deep, where a query inside another counts as "
                            + DEPTH_OF_QUERY + ".");
        } else if (++expressionCount > MOST_EXPRESSIONS) {
            throw new QueryError(
                    node,
                    "A query can have " + MOST_EXPRESSIONS
                            + " operators, where each counts as often as an alias or a CASE repeats it.");
        }
        T result = QueryError.at(node, work);
        depth -= levels;
        return result;
    }
}
