package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.sql.internal.parser.Name;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.QueryText;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlStarExclude;
import org.apache.calcite.sql.SqlStarReplace;
import org.jspecify.annotations.Nullable;

/** The items of one SELECT, with each star replaced by its columns. */
final class SelectList {
    final List<Item> items = new ArrayList<>();

    /**
     * One output column.
     *
     * @param column set if it comes from a star, which is then its node
     */
    record Item(
            SqlNode node,
            String name,
            boolean hasAlias,
            @Nullable Term column) {}

    SelectList(SqlSelect select, Scope scope, QueryText text) {
        for (SqlNode node : select.getSelectList()) {
            if (node instanceof SqlIdentifier name && name.isStar()) {
                items.addAll(star(name, scope));
            } else if (node instanceof SqlStarExclude star) {
                List<Item> all = star(star.getStarIdentifier(), scope);
                star.getExcludeList().forEach(name -> all.removeAll(named((SqlIdentifier) name, all, scope)));
                items.addAll(all);
            } else if (node instanceof SqlStarReplace star) {
                List<Item> all = star(star.getStarIdentifier(), scope);
                for (SqlNode other : star.getReplaceList()) {
                    all.set(
                            all.indexOf(named(((SqlCall) other).operand(1), all, scope)
                                    .get(0)),
                            item(other, scope, text));
                }
                items.addAll(all);
            } else {
                items.add(item(node, scope, text));
            }
        }
        if (items.isEmpty()) {
            throw new QueryError(select, "There must be at least one column to select.");
        }
    }

    /** Without an alias, a column keeps the spelling that its table has, and anything else is named by its text. */
    private static Item item(SqlNode node, Scope scope, QueryText text) {
        if (node.getKind() == SqlKind.AS) {
            return new Item(
                    ((SqlCall) node).operand(0),
                    Name.of(((SqlCall) node).operand(1)).text(),
                    true,
                    null);
        } else if (node instanceof SqlIdentifier name) {
            Scope.Match match = scope.find(name);
            return new Item(
                    node,
                    match != null && match.parts() == name.names.size()
                            ? match.column().name()
                            : name.names.get(name.names.size() - 1),
                    false,
                    null);
        }
        return new Item(node, text.of(node), false, null);
    }

    private static List<Item> star(SqlIdentifier star, Scope scope) {
        List<Scope.Column> columns = star.names.size() == 1 ? scope.visible() : scope.of(Name.of(star, 0));
        if (columns.isEmpty() || star.names.size() > 2) {
            throw star.names.size() == 1 ? new QueryError(star, "* needs a FROM.") : scope.unknown(star, List.of());
        }
        return columns.stream()
                .map(column -> new Item(star, column.name(), false, column.value()))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    private static List<Item> named(SqlIdentifier name, List<Item> all, Scope scope) {
        Scope.Match match = name.isSimple() ? null : scope.findOwn(name);
        List<Item> found = name.isSimple()
                ? Name.of(name).among(all, Item::name)
                : Lists.filter(
                        all, item -> match != null && match.column().value().equals(item.column));
        if (found.isEmpty()) {
            throw new QueryError(
                    name,
                    Name.of(name, name.names.size() - 1)
                            .unknown("column", all.stream().map(Item::name).toList()));
        }
        return found;
    }

    List<SqlNode> nodes() {
        return items.stream().map(Item::node).toList();
    }

    List<Item> aliased() {
        return Lists.filter(items, Item::hasAlias);
    }
}
