package dev.reactorgpu.sql.internal.parser;

import dev.reactorgpu.ops.internal.expr.Lists;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;

/** Walks over syntax trees. None recurses, because a chain of operators is a tree of any depth. */
public final class SyntaxTrees {
    private SyntaxTrees() {}

    public static boolean isQuery(SqlNode node) {
        return node.isA(SqlKind.QUERY);
    }

    /** The operands of a call or the items of a list, without those that are absent. */
    public static List<SqlNode> children(SqlNode node) {
        List<SqlNode> children = node instanceof SqlCall call
                ? call.getOperandList()
                : node instanceof SqlNodeList list ? list : List.of();
        return Lists.filter(children, Objects::nonNull);
    }

    /** The outermost nodes that pass a test, in the order of the text. It looks into no subquery. */
    public static List<SqlNode> find(List<SqlNode> roots, Predicate<SqlNode> test) {
        // The parser repeats the value of a CASE in each of its branches, so nodes are shared.
        Set<SqlNode> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        List<SqlNode> found = new ArrayList<>();
        Deque<SqlNode> rest = new ArrayDeque<>(roots);
        while (!rest.isEmpty()) {
            SqlNode next = rest.pop();
            boolean isNew = seen.add(next);
            if (isNew && test.test(next)) {
                found.add(next);
            } else if (isNew && !isQuery(next)) {
                pushAll(children(next), rest);
            }
        }
        return found;
    }

    public static boolean hasSubquery(SqlNode expression) {
        return !find(List.of(expression), SyntaxTrees::isQuery).isEmpty();
    }

    /** The operands of a chain of calls that pass a test, such as the conditions that AND joins. */
    public static List<SqlNode> flatten(SqlNode node, Predicate<SqlNode> isLink) {
        List<SqlNode> operands = new ArrayList<>();
        Deque<SqlNode> rest = new ArrayDeque<>(List.of(node));
        while (!rest.isEmpty()) {
            SqlNode next = rest.pop();
            if (isLink.test(next)) {
                pushAll(children(next), rest);
            } else {
                operands.add(next);
            }
        }
        return operands;
    }

    public static List<SqlNode> flatten(SqlNode node, SqlKind kind) {
        return flatten(node, link -> link.getKind() == kind);
    }

    /** The name of a function that is called in the usual way, in lower case, or else the empty text. */
    public static String functionName(SqlNode node) {
        return node instanceof SqlCall call && call.getOperator() instanceof SqlFunction function
                ? function.getName().toLowerCase(Locale.ROOT)
                : "";
    }

    private static void pushAll(List<SqlNode> nodes, Deque<SqlNode> stack) {
        for (int i = nodes.size() - 1; i >= 0; i--) {
            stack.push(nodes.get(i));
        }
    }
}
