package dev.reactorgpu.sql.internal.parser;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.parser.babel.SqlBabelParserImplConstants;
import org.apache.calcite.sql.parser.babel.Token;

/**
 * Respells the tokens of PostgreSQL's and DuckDB's syntax that Calcite's parser refuses or reads in another way. Left alone, it would cast
 * the whole sum in {@code 1 + a::int}, and take the {@code SEMI} of a semi join for an alias.
 */
public final class SyntaxAdapter {
    /** These take a value and then a string. In a subscript they have only the string, and apply to what precedes it. */
    public static final String CAST = "::cast";

    public static final String TRY_CAST = "::try_cast";
    public static final String AT_TIME_ZONE = "::at_time_zone";

    /** Takes a string such as {@code '1 day'}. */
    public static final String INTERVAL = "::interval";

    /** The name that stands for the keyword in {@code GROUP BY ALL} and {@code ORDER BY ALL}. */
    public static final String ALL = "::all";

    /** Keywords of other dialects, which are usual names of columns. */
    private static final Set<String> NAMES = Set.of(
            "CALL",
            "CURSOR",
            "DATE",
            "DATETIME",
            "DEFINE",
            "DELETE",
            "DROP",
            "GRANT",
            "INSERT",
            "SET",
            "UPDATE",
            "FRIDAY",
            "MEASURE",
            "MERGE",
            "MONDAY",
            "NEW",
            "ORDINAL",
            "PATTERN",
            "SATURDAY",
            "SKIP",
            "SNAPSHOT",
            "STREAM",
            "SUNDAY",
            "THURSDAY",
            "TIME",
            "TIMESTAMP",
            "TUESDAY",
            "UNSIGNED",
            "UUID",
            "VARIANT",
            "VOLATILE",
            "WEDNESDAY");

    /** The parser expects another dialect's arguments for these. */
    private static final Set<String> FUNCTIONS = Set.of(
            "ARRAY_AGG",
            "CEIL",
            "CEILING",
            "CONTAINS",
            "DATEDIFF",
            "DATEPART",
            "DATE_DIFF",
            "DATE_PART",
            "DATE_TRUNC",
            "EXTRACT",
            "FIRST",
            "FLOOR",
            "GROUP_CONCAT",
            "JSON_VALUE",
            "LAST",
            "STRING_AGG");

    /** Those that can come before a string, to make a literal. */
    private static final Set<String> TYPES = Set.of(
            "BIGINT",
            "BOOLEAN",
            "DATE",
            "DATETIME",
            "DECIMAL",
            "DOUBLE",
            "INTEGER",
            "TIME",
            "TIMESTAMP",
            "TIMESTAMPTZ",
            "UUID");

    private static final Set<String> CLAUSES = Set.of(
            "SELECT",
            "WHERE",
            "GROUP",
            "HAVING",
            "WINDOW",
            "QUALIFY",
            "ORDER",
            "LIMIT",
            "UNION",
            "INTERSECT",
            "EXCEPT",
            "VALUES");

    /** The parser takes these only after a table. */
    private static final Set<String> NEED_FROM = Set.of("WHERE", "GROUP", "HAVING", "WINDOW", "QUALIFY");

    private static final Set<String> BEFORE_VALUES = Set.of(
            "SELECT", "DISTINCT", "WHERE", "HAVING", "ON", "BY", "AND", "OR", "NOT", "CASE", "WHEN", "THEN", "ELSE");
    private static final Set<String> BEFORE_QUERIES = Set.of(
            "FROM",
            "JOIN",
            "LATERAL",
            "AS",
            "IN",
            "EXISTS",
            "ANY",
            "SOME",
            "ALL",
            "UNION",
            "INTERSECT",
            "EXCEPT",
            "OVER",
            "GROUP");
    private static final Pattern TIME_UNIT = Pattern.compile("(YEAR|QUARTER|MONTH|WEEK|DAY|HOUR|MINUTE|SECOND)S?");

    private final TokenCursor tokens;
    private final Deque<Group> groups = new ArrayDeque<>(List.of(new Group("", 0)));

    /** The name of each {@code ?} that the parser will meet. Positions are named by their numbers, from 1. */
    final List<String> parameters = new ArrayList<>();

    private int positions;

    /** What is known of the tokens in one pair of parentheses or brackets. */
    private static final class Group {
        /** The word before it, if that may name a function. */
        final String function;

        /** Where its content starts in the output. */
        final int start;

        boolean hasSelect;
        boolean inSelect;
        boolean inFrom;

        boolean isOrdered;
        boolean isWindow;

        Group(String function, int start) {
            this.function = function;
            this.start = start;
        }
    }

    SyntaxAdapter(TokenCursor tokens) {
        this.tokens = tokens;
    }

    /** Reads up to the end of the statement. */
    void respell() {
        while (!tokens.isAtEnd() && !tokens.has(0, ";")) {
            if (!(name() || parameter() || cast() || literal() || operator() || clause() || bracket())) {
                tokens.copy();
            }
        }
    }

    private boolean name() {
        String word = tokens.word(0);
        boolean isCall = tokens.has(1, "(");
        if (word.equals("EXTRACT") && isCall && tokens.has(3, "FROM")) {
            tokens.take();
            tokens.addName("date_part");
            bracket();
            tokens.addString(tokens.take().image.replace("'", ""));
            tokens.take();
            tokens.add(",");
            return true;
        }
        boolean isName = (tokens.isWord(0) && tokens.has(-1, "."))
                || (NAMES.contains(word) && !isTypedLiteral())
                || isOutOfItsClause(word)
                || (isCall && FUNCTIONS.contains(word))
                || (isCall && word.equals("TRIM") && hasSeveralArguments())
                || (isCall && word.equals("UNNEST") && !isAtTable())
                || (tokens.isString(0) && isAtTable());
        if (isName) {
            tokens.addName(tokens.take().image);
        }
        return isName;
    }

    /** Whether a keyword that belongs to one clause stands elsewhere, and so is a name. */
    private boolean isOutOfItsClause(String word) {
        boolean countsRows = tokens.has(1, "ONLY") || tokens.has(-2, "OFFSET") || tokens.has(-3, "OFFSET", ":");
        return switch (word) {
            case "ROWS", "RANGE" ->
                !countsRows
                        && !(groups.element().isWindow
                                && !Set.of(",", ")", "ASC", "DESC", "NULLS", "ORDER", "ROWS", "RANGE")
                                        .contains(tokens.word(1)));
            case "ROW" -> !countsRows && !tokens.has(-1, "CURRENT") && !tokens.has(1, "(");
            case "CURRENT" -> !tokens.has(1, "ROW");
            case "NEXT" -> !tokens.has(-1, "FETCH");
            case "PARTITION" -> !tokens.has(1, "BY");
            default -> false;
        };
    }

    private boolean isAtTable() {
        return groups.element().inFrom
                && (Set.of("JOIN", "LATERAL", ",", "(").contains(tokens.word(-1))
                        || (tokens.has(-1, "FROM") && !tokens.has(-2, "DISTINCT")));
    }

    private boolean hasSeveralArguments() {
        int depth = 1;
        for (int ahead = 2; depth > 0 && !tokens.word(ahead).isEmpty(); ahead++) {
            depth += tokens.has(ahead, "(") ? 1 : tokens.has(ahead, ")") ? -1 : 0;
            if (depth == 1 && tokens.has(ahead, ",")) {
                return true;
            }
        }
        return false;
    }

    private boolean parameter() {
        if (tokens.skip("?")) {
            parameters.add(String.valueOf(++positions));
        } else if (tokens.peek(0).kind == SqlBabelParserImplConstants.IDENTIFIER
                && tokens.word(0).startsWith("$")) {
            parameters.add(tokens.take().image.substring(1));
        } else if (tokens.has(0, ":") && tokens.isWord(1)) {
            tokens.take();
            parameters.add(tokens.take().image);
        } else {
            return false;
        }
        tokens.add("?");
        return true;
    }

    private boolean cast() {
        String function = groups.element().function;
        if (tokens.skip("::")) {
            subscript(CAST, type());
        } else if (tokens.skip("AT", "TIME", "ZONE")) {
            if (!tokens.isString(0)) {
                throw new QueryError(
                        tokens.peek(0), "AT TIME ZONE takes a string. Use timezone(zone, value) for a parameter.");
            }
            subscript(AT_TIME_ZONE, unquoted(tokens.take().image));
        } else if (tokens.has(0, "CAST", "(") || tokens.has(0, "TRY_CAST", "(")) {
            tokens.addName(tokens.take().image.equalsIgnoreCase("CAST") ? CAST : TRY_CAST);
        } else if ((function.equals("CAST") || function.equals("TRY_CAST")) && tokens.skip("AS")) {
            tokens.add(",");
            tokens.addString(type());
        } else {
            return false;
        }
        return true;
    }

    /** Nothing binds more tightly than a subscript. */
    private void subscript(String function, String argument) {
        tokens.add("[");
        tokens.addName(function);
        tokens.add("(");
        tokens.addString(argument);
        tokens.add(")", "]");
    }

    /** Reads a type, and gives it in the form {@code NAME(ARGUMENTS)[]}, of which the last two parts are optional. */
    private String type() {
        String name = tokens.take().image.toUpperCase(Locale.ROOT);
        if (!tokens.skip("PRECISION") && !tokens.skip("VARYING") && tokens.skip("UNSIGNED")) {
            name = "U" + name;
        }
        StringBuilder rest = new StringBuilder();
        for (boolean open = tokens.has(0, "("); open; open = !tokens.has(-1, ")")) {
            rest.append(tokens.take().image);
        }
        if (tokens.skip("WITH", "TIME", "ZONE") || tokens.skip("WITH", "LOCAL", "TIME", "ZONE")) {
            name += "TZ";
        }
        tokens.skip("WITHOUT", "TIME", "ZONE");
        if (tokens.skip("[", "]") || tokens.skip("ARRAY")) {
            rest.append("[]");
        }
        return name + rest;
    }

    private boolean isTypedLiteral() {
        return TYPES.contains(tokens.word(0))
                && (tokens.isString(1) || (tokens.has(2, "TIME", "ZONE") && !tokens.has(1, "AT")));
    }

    private boolean literal() {
        if (isTypedLiteral()) {
            int first = tokens.output.size();
            Token start = tokens.peek(0);
            String type = type();
            tokens.addName(CAST);
            tokens.output.get(first).beginLine = start.beginLine;
            tokens.output.get(first).beginColumn = start.beginColumn;
            tokens.add("(");
            tokens.copy();
            tokens.add(",");
            tokens.addString(type);
        } else if (tokens.has(0, "INTERVAL")
                && tokens.isString(1)
                && !TIME_UNIT.matcher(tokens.word(2)).matches()) {
            tokens.take();
            tokens.addName(INTERVAL);
            tokens.add("(");
            tokens.copy();
        } else {
            return false;
        }
        tokens.add(")");
        return true;
    }

    private boolean operator() {
        if (tokens.skip("=", "=")) {
            tokens.add("=");
        } else if (tokens.skip(":", "=")) {
            tokens.add("=>");
        } else if (tokens.skip("ISNULL")) {
            tokens.add("IS", "NULL");
        } else if (tokens.skip("NOTNULL")) {
            tokens.add("IS", "NOT", "NULL");
        } else if (tokens.has(0, "^")) {
            throw new QueryError(tokens.peek(0), "The operator ^ is not supported. Use power(a, b) or xor(a, b).");
        } else {
            return false;
        }
        return true;
    }

    private boolean clause() {
        Group group = groups.element();
        String word = tokens.word(0);
        if (CLAUSES.contains(word) && !tokens.has(-1, "WITHIN")) {
            if (group.inSelect && NEED_FROM.contains(word)) {
                tokens.add("FROM", "(", "VALUES", "TRUE", ")");
            }
            group.inSelect = word.equals("SELECT");
            group.inFrom = false;

            group.hasSelect |= word.equals("SELECT");
        } else if (word.equals("FROM") && group.hasSelect && !tokens.has(-1, "DISTINCT")) {
            group.inSelect = false;
            group.inFrom = true;
        }
        if (tokens.has(0, "DISTINCT", "ON")
                || tokens.has(0, "POSITIONAL", "JOIN")
                || tokens.has(0, "BY", "NAME", "SELECT")) {
            throw new QueryError(tokens.peek(0), word + " " + tokens.word(1) + " is not supported.");
        } else if (Set.of("ASOF", "PIVOT", "UNPIVOT").contains(word) && group.inFrom) {
            throw new QueryError(
                    tokens.peek(0),
                    word + " is not supported. A frame has that step, and can be registered as a table.");
        } else if ((word.equals("SEMI") || word.equals("ANTI")) && tokens.has(1, "JOIN") && !tokens.has(-1, "LEFT")) {
            tokens.add("LEFT");
        } else if (tokens.has(-1, "BY") && tokens.skip("ALL")) {
            tokens.addName(ALL);
            return true;
        } else if (tokens.has(0, "ORDER", "BY") || word.equals("LIMIT")) {
            ordering(group);
        }
        return tokens.has(-1, "AS")
                && (tokens.has(0, "NOT", "MATERIALIZED") || tokens.has(0, "MATERIALIZED", "("))
                && (tokens.skip("MATERIALIZED") || tokens.skip("NOT", "MATERIALIZED"));
    }

    /** The parser takes an order neither among an aggregate's arguments, nor in parentheses that begin with others. */
    private void ordering(Group group) {
        if (group.isOrdered || group.start == 0 || group.start == tokens.output.size()) {
            return;
        }
        group.isOrdered = true;
        if (!group.function.isEmpty() && !group.hasSelect && tokens.has(0, "ORDER")) {
            tokens.add(")", "WITHIN", "GROUP", "(");
        } else if (tokens.output.get(group.start).image.equals("(")) {
            tokens.insert(group.start, "SELECT", "*", "FROM", "(");
            tokens.add(")");
        }
    }

    private boolean bracket() {
        String word = tokens.word(0);
        String before = tokens.word(-1);
        if (word.equals("(") || word.equals("[")) {
            boolean followsName =
                    tokens.isWord(-1) && !BEFORE_VALUES.contains(before) && !BEFORE_QUERIES.contains(before);
            boolean inFrom = isAtTable();
            if (word.equals("[")
                    && !followsName
                    && !before.endsWith("\"")
                    && !Set.of(")", "]", "?").contains(before)) {
                tokens.take();
                tokens.add("ARRAY", "[");
            } else {
                tokens.copy();
            }
            groups.push(new Group(followsName ? before : "", tokens.output.size()));
            groups.element().inFrom = inFrom;
            groups.element().isWindow = before.equals("OVER")
                    || (before.equals("AS")
                            && !Set.of("SELECT", "WITH", "VALUES", "(").contains(tokens.word(0)));
            return true;
        } else if ((word.equals(")") || word.equals("]")) && groups.size() > 1) {
            groups.pop();
        }
        return false;
    }

    /** The path that a table's name stands for, if it was written as a string. */
    public static Optional<String> path(SqlIdentifier table) {
        Name name = Name.of(table, 0);
        return table.isSimple() && !name.quoted() && name.text().startsWith("'")
                ? Optional.of(unquoted(name.text()))
                : Optional.empty();
    }

    private static String unquoted(String string) {
        return string.substring(1, string.length() - 1).replace("''", "'");
    }
}
