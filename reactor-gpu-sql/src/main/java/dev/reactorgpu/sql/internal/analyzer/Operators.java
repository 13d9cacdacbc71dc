package dev.reactorgpu.sql.internal.analyzer;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.sql.internal.function.Interval;
import dev.reactorgpu.sql.internal.function.SqlFunctions;
import dev.reactorgpu.sql.internal.function.SqlTypes;
import dev.reactorgpu.sql.internal.parser.Name;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxAdapter;
import dev.reactorgpu.sql.internal.parser.SyntaxTrees;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlQuantifyOperator;
import org.apache.calcite.sql.fun.SqlTrimFunction;
import org.jspecify.annotations.Nullable;

/** Translates one literal, operator or call of a scalar function. */
final class Operators {
    private static final Map<SqlKind, String> COMPARISONS = Map.of(
            SqlKind.EQUALS,
            "equal",
            SqlKind.NOT_EQUALS,
            "not_equal",
            SqlKind.LESS_THAN,
            "less",
            SqlKind.LESS_THAN_OR_EQUAL,
            "less_or_equal",
            SqlKind.GREATER_THAN,
            "greater",
            SqlKind.GREATER_THAN_OR_EQUAL,
            "greater_or_equal",
            SqlKind.IS_NOT_DISTINCT_FROM,
            "not_distinct");

    /** By the names that the parser gives them. Each also has a form with NOT in front. */
    private static final Map<String, String> FUNCTIONS = Map.ofEntries(
            Map.entry("NOT", "not"),
            Map.entry("IS NULL", "is_null"),
            Map.entry("IS UNKNOWN", "is_null"),
            Map.entry("LIKE", "like"),
            Map.entry("ILIKE", "ilike"),
            Map.entry("RLIKE", "matches"),
            Map.entry("POSIX REGEX CASE SENSITIVE", "matches"),
            Map.entry("BETWEEN ASYMMETRIC", "between"),
            Map.entry("ARRAY", "array"),
            Map.entry("*", "*"),
            Map.entry("/", "/"),
            Map.entry("%", "%"),
            Map.entry("&", "&"),
            Map.entry("<<", "<<"));

    private final ExpressionTranslator expressions;
    private final SqlNode node;
    private final List<SqlNode> operands;
    private final TermBuilder t;

    Operators(ExpressionTranslator expressions, SqlNode node) {
        this.expressions = expressions;
        this.node = node;
        operands = SyntaxTrees.children(node);
        t = expressions.rows.analysis.terms(node);
    }

    static String comparison(SqlKind kind) {
        return requireNonNull(COMPARISONS.get(kind));
    }

    Term translate() {
        Interval interval = interval(node);
        if (interval != null) {
            return interval.toDuration(t);
        } else if (node instanceof SqlLiteral literal) {
            return Constants.of(literal);
        } else if (node instanceof SqlCase choice) {
            return choice(choice);
        } else if (!SyntaxTrees.functionName(node).isEmpty()) {
            return function((SqlCall) node, SyntaxTrees.functionName(node));
        } else if (COMPARISONS.containsKey(node.getKind())) {
            return compare(node.getKind(), expressions.row(operands.get(0)), operands.get(1));
        }
        return switch (node.getKind()) {
            case AND, OR -> apply(node.getKind().name(), SyntaxTrees.flatten(node, node.getKind()));
            case IS_DISTINCT_FROM ->
                t.not(compare(SqlKind.IS_NOT_DISTINCT_FROM, expressions.row(operands.get(0)), operands.get(1)));
            case IS_TRUE -> isTrue(term(0));
            case IS_NOT_TRUE -> t.not(isTrue(term(0)));
            case IS_FALSE -> isTrue(t.not(term(0)));
            case IS_NOT_FALSE -> t.not(isTrue(t.not(term(0))));
            case IN -> in();
            case NOT_IN -> t.not(in());
            case SOME, ALL -> quantified();
            case PLUS -> sum(1);
            case MINUS -> sum(-1);
            case PLUS_PREFIX -> t.number(term(0));
            case MINUS_PREFIX -> apply("negate", operands);
            case ITEM -> subscript();
            case DOT -> ExpressionTranslator.field(t, term(0), Name.of(operands.get(1)));
            case LITERAL_CHAIN -> apply("||", operands);
            case ROW ->
                throw QueryError.unsupported(node, "A row of values outside of VALUES, IN and a test of equality");
            default ->
                byName(
                        node instanceof SqlCall call
                                ? call.getOperator().getName()
                                : node.getKind().name());
        };
    }

    private Term term(int operand) {
        return expressions.term(operands.get(operand));
    }

    private Term apply(String function, List<SqlNode> arguments) {
        return SqlFunctions.apply(
                t, function, arguments.stream().map(expressions::term).toList());
    }

    private Term byName(String operator) {
        if (operator.equals("||")) {
            return apply(
                    operator,
                    SyntaxTrees.flatten(
                            node,
                            link -> link instanceof SqlCall call
                                    && call.getOperator().getName().equals(operator)));
        }
        String positive = operator.replaceFirst("NOT |NEGATED ", "");
        String function = FUNCTIONS.get(positive);
        if (function == null) {
            throw QueryError.unsupported(node, operator);
        }
        return positive.equals(operator) ? apply(function, operands) : t.not(apply(function, operands));
    }

    private Term isTrue(Term condition) {
        return t.coalesce(t.condition(condition), Literal.FALSE);
    }

    private Term choice(SqlCase choice) {
        List<Term> arguments = new ArrayList<>();
        for (int i = 0; i < choice.getWhenOperands().size(); i++) {
            arguments.add(expressions.condition(choice.getWhenOperands().get(i)));
            arguments.add(expressions.term(choice.getThenOperands().get(i)));
        }
        arguments.add(expressions.term(requireNonNull(choice.getElseOperand())));
        return SqlFunctions.apply(t, "case", arguments);
    }

    private Term compare(SqlKind kind, List<Term> left, SqlNode other) {
        List<Term> right = expressions.row(other);
        if (left.size() != right.size()) {
            throw t.error("it compares " + left.size() + " values with " + right.size());
        } else if (left.size() > 1
                && !Set.of(SqlKind.EQUALS, SqlKind.NOT_EQUALS, SqlKind.IS_NOT_DISTINCT_FROM)
                        .contains(kind)) {
            throw QueryError.unsupported(node, "The order of rows of values");
        }
        List<Term> tests = IntStream.range(0, left.size())
                .mapToObj(i -> SqlFunctions.apply(t, comparison(kind), left.get(i), right.get(i)))
                .toList();
        return kind == SqlKind.NOT_EQUALS ? t.or(tests) : t.and(tests);
    }

    private Term in() {
        List<Term> values = expressions.row(operands.get(0));
        List<SqlNode> candidates = SyntaxTrees.children(operands.get(1));
        return values.size() == 1
                ? SqlFunctions.apply(
                        t,
                        "in",
                        Lists.concat(
                                values,
                                candidates.stream().map(expressions::term).toList()))
                : t.or(candidates.stream()
                        .map(row -> compare(SqlKind.EQUALS, values, row))
                        .toList());
    }

    /** Over a written list, or the elements of one. */
    private Term quantified() {
        SqlKind kind = ((SqlQuantifyOperator) ((SqlCall) node).getOperator()).comparisonKind;
        List<SqlNode> listed = SyntaxTrees.children(operands.get(1));
        List<SqlNode> candidates = listed.size() == 1 && listed.get(0).getKind() == SqlKind.ARRAY_VALUE_CONSTRUCTOR
                ? SyntaxTrees.children(listed.get(0))
                : listed;
        if (candidates == listed && listed.size() == 1) {
            throw new QueryError(
                    node,
                    "ANY and ALL are supported over a subquery or a written list. Use list_contains for a column.");
        }
        List<Term> values = expressions.row(operands.get(0));
        List<Term> tests = candidates.stream()
                .map(candidate -> compare(kind, values, candidate))
                .toList();
        return node.getKind() == SqlKind.SOME ? t.or(tests) : t.and(tests);
    }

    private Term sum(int sign) {
        Interval right = interval(operands.get(1));
        Interval left = right == null && sign > 0 ? interval(operands.get(0)) : null;
        if (right != null) {
            return (sign > 0 ? right : right.times(t, Literal.of(-1))).addTo(t, term(0));
        }
        return left != null ? left.addTo(t, term(1)) : apply(sign > 0 ? "+" : "-", operands);
    }

    /** Null unless the expression is made of intervals. */
    private @Nullable Interval interval(SqlNode part) {
        if (part instanceof SqlIntervalLiteral literal) {
            SqlIntervalLiteral.IntervalValue value = literal.getValueAs(SqlIntervalLiteral.IntervalValue.class);
            SqlIntervalQualifier units = value.getIntervalQualifier();
            return Interval.parse(t, value.getIntervalLiteral(), unit(units, true), unit(units, false))
                    .times(t, Literal.of(value.getSign()));
        }
        List<SqlNode> parts = SyntaxTrees.children(part);
        if (SyntaxTrees.functionName(part).equals(SyntaxAdapter.INTERVAL)) {
            return Interval.parse(t, string(parts.get(0)));
        }
        Function<Integer, @Nullable Interval> operand = i -> expressions
                .rows
                .analysis
                .nested(part, () -> Optional.ofNullable(interval(parts.get(i))))
                .orElse(null);
        Interval last = Set.of(SqlKind.MINUS_PREFIX, SqlKind.PLUS, SqlKind.MINUS, SqlKind.TIMES)
                        .contains(part.getKind())
                ? operand.apply(parts.size() - 1)
                : null;
        return switch (part.getKind()) {
            case INTERVAL ->
                Interval.of(t, expressions.term(parts.get(0)), unit((SqlIntervalQualifier) parts.get(1), true));
            case MINUS_PREFIX -> last == null ? null : last.times(t, Literal.of(-1));
            case PLUS, MINUS -> {
                Interval first = last == null ? null : operand.apply(0);
                yield first == null || last == null
                        ? null
                        : first.plus(t, last.times(t, Literal.of(part.getKind() == SqlKind.PLUS ? 1 : -1)));
            }
            case TIMES -> {
                Interval factor = last != null ? last : operand.apply(0);
                yield factor == null ? null : factor.times(t, expressions.term(parts.get(last != null ? 0 : 1)));
            }
            default -> null;
        };
    }

    private static String unit(SqlIntervalQualifier units, boolean first) {
        return (first || units.getEndUnit() == null ? units.getStartUnit() : units.getEndUnit())
                .name()
                .toLowerCase(Locale.ROOT);
    }

    private static String string(SqlNode literal) {
        return ((SqlLiteral) literal).getValueAs(String.class);
    }

    private Term subscript() {
        String function = SyntaxTrees.functionName(operands.get(1));
        List<SqlNode> arguments = SyntaxTrees.children(operands.get(1));
        if (function.equals(SyntaxAdapter.AT_TIME_ZONE)) {
            return SqlFunctions.apply(t, "timezone", expressions.term(arguments.get(0)), term(0));
        }
        return function.equals(SyntaxAdapter.CAST) && arguments.size() == 1
                ? SqlTypes.cast(t, term(0), SqlTypes.named(string(arguments.get(0))))
                : apply("item", operands);
    }

    private Term function(SqlCall call, String name) {
        if (call.getFunctionQuantifier() != null) {
            throw new QueryError(call, "Only an aggregate takes DISTINCT or ALL, and " + name + " is none.");
        }
        Term time = operands.isEmpty() ? Constants.clock(expressions.rows.analysis, name) : null;
        Interval width = operands.size() == 2 && name.equals("time_bucket") ? interval(operands.get(0)) : null;
        if (time != null || width != null) {
            return width == null ? requireNonNull(time) : width.bucket(t, term(1));
        }
        return switch (name) {
            case SyntaxAdapter.CAST -> SqlTypes.cast(t, term(0), type());
            case SyntaxAdapter.TRY_CAST -> t.tryCast(term(0), type());
            case "position" ->
                operands.size() == 2 ? apply(name, List.of(operands.get(1), operands.get(0))) : apply(name, operands);
            case "date_add" -> operands.size() == 2 ? sum(1) : apply("+", operands);
            case "time_bucket" -> throw t.error("it takes an interval and then a date or a timestamp");
            case "unnest" -> throw QueryError.unsupported(call, "UNNEST outside of FROM and the selected columns");
            case "struct_pack" ->
                SqlFunctions.apply(
                        t, name, operands.stream().flatMap(this::namedArgument).toList());
            default -> call.getOperator() instanceof SqlTrimFunction ? trim() : apply(name, operands);
        };
    }

    private ValueType type() {
        if (operands.size() != 2 || !(operands.get(1) instanceof SqlCharStringLiteral)) {
            throw new QueryError(node, "A cast needs AS and a type.");
        }
        return SqlTypes.named(string(operands.get(1)));
    }

    private Term trim() {
        return apply(
                switch (((SqlLiteral) operands.get(0)).getValueAs(SqlTrimFunction.Flag.class)) {
                    case BOTH -> "trim";
                    case LEADING -> "ltrim";
                    case TRAILING -> "rtrim";
                },
                List.of(operands.get(2), operands.get(1)));
    }

    private Stream<Term> namedArgument(SqlNode argument) {
        boolean isNamed = argument.getKind() == SqlKind.ARGUMENT_ASSIGNMENT;
        List<SqlNode> parts = isNamed ? SyntaxTrees.children(argument) : List.of(argument, argument);
        return Stream.of(Literal.of(Name.of(parts.get(1)).text()), expressions.term(parts.get(0)));
    }
}
