package dev.reactorgpu.sql.internal.parser;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.jspecify.annotations.Nullable;

/** The names that a query has in the place of a table. A run must know its sources before it can know any column. */
public final class TableReferences {
    private final List<SqlIdentifier> tables = new ArrayList<>();
    private final IdentityHashMap<SqlIdentifier, SqlWithItem> commonTables = new IdentityHashMap<>();

    /** The items of WITH that can be named at some place, the nearest first. */
    private record Visible(SqlWithItem item, @Nullable Visible earlier) {}

    private record Place(
            SqlNode node, boolean isTable, @Nullable Visible visible) {}

    TableReferences(SqlNode root) {
        Set<SqlNode> seen = Collections.newSetFromMap(new IdentityHashMap<>());
        Deque<Place> rest = new ArrayDeque<>(List.of(new Place(root, false, null)));
        while (!rest.isEmpty()) {
            Place next = rest.remove();
            if (seen.add(next.node)) {
                visit(next, rest);
            }
        }
    }

    private void visit(Place place, Deque<Place> rest) {
        Visible visible = place.visible;
        if (place.node instanceof SqlIdentifier name && place.isTable) {
            resolve(name, visible);
        } else if (place.node instanceof SqlWith with) {
            for (SqlNode node : with.withList) {
                SqlWithItem item = (SqlWithItem) node;
                if (item.recursive.booleanValue()) {
                    throw QueryError.unsupported(item.name, "WITH RECURSIVE");
                }
                rest.add(new Place(item.query, false, visible));
                visible = new Visible(item, visible);
            }
            rest.add(new Place(with.body, false, visible));
        } else {
            List<@Nullable SqlNode> own = tablesIn(place);
            for (SqlNode child : SyntaxTrees.children(place.node)) {
                rest.add(new Place(child, own.stream().anyMatch(table -> table == child), visible));
            }
        }
    }

    private static List<@Nullable SqlNode> tablesIn(Place place) {
        if (place.node instanceof SqlSelect select) {
            return Collections.singletonList(select.getFrom());
        } else if (place.node instanceof SqlJoin join) {
            return Arrays.asList(join.getLeft(), join.getRight());
        }
        SqlKind kind = place.node.getKind();
        return kind == SqlKind.EXPLICIT_TABLE || (kind == SqlKind.AS && place.isTable)
                ? Collections.singletonList(((SqlCall) place.node).operand(0))
                : List.of();
    }

    private void resolve(SqlIdentifier table, @Nullable Visible visible) {
        Name name = Name.of(table, 0);
        for (Visible next = visible; next != null && table.isSimple(); next = next.earlier) {
            if (name.matches(next.item.name.getSimple())) {
                commonTables.put(table, next.item);
                return;
            }
        }
        tables.add(table);
    }

    /** Those that WITH does not define, each as often as it is mentioned. */
    public List<SqlIdentifier> tables() {
        return Collections.unmodifiableList(tables);
    }

    public @Nullable SqlWithItem definition(SqlIdentifier table) {
        return commonTables.get(table);
    }
}
