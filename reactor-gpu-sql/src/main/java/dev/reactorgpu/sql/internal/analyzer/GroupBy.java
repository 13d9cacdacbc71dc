package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.sql.internal.parser.QueryError;
import dev.reactorgpu.sql.internal.parser.SyntaxTrees;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/** The keys of a GROUP BY, and the sets of them that it groups by. */
final class GroupBy {
    private static final int MOST_SETS = 4_096;

    final List<Term> keys = new ArrayList<>();

    /** Each has positions in {@link #keys}. */
    final List<Set<Integer>> sets;

    /** The selected expressions that it names by their alias or their number, with the positions of their keys. */
    final IdentityHashMap<SqlNode, Integer> selected = new IdentityHashMap<>();

    private final SelectList list;
    private final ExpressionTranslator expressions;
    private final Map<Term, Integer> positions = new HashMap<>();

    GroupBy(@Nullable SqlNodeList items, SelectList list, ExpressionTranslator expressions) {
        this.list = list;
        this.expressions = expressions;
        List<Set<Integer>> all = List.of(Set.of());
        for (SqlNode item : items == null ? List.<SqlNode>of() : items) {
            all = product(item, all, sets(item));
        }
        sets = all;
    }

    private List<Set<Integer>> sets(SqlNode item) {
        List<SqlNode> parts = SyntaxTrees.children(item);
        List<Set<Integer>> found = new ArrayList<>();
        switch (item.getKind()) {
            case GROUPING_SETS -> parts.forEach(part -> found.addAll(bounded(item, found.size(), sets(part))));
            case ROLLUP -> {
                found.add(Set.of());
                parts.forEach(part ->
                        found.addAll(0, bounded(item, found.size(), List.of(union(found.get(0), set(part))))));
            }
            case CUBE -> {
                List<Set<Integer>> subsets = List.of(Set.of());
                for (SqlNode part : parts) {
                    subsets = product(item, subsets, List.of(set(part), Set.of()));
                }
                found.addAll(subsets);
            }
            case GROUP_BY_DISTINCT -> throw QueryError.unsupported(item, "GROUP BY DISTINCT");
            default -> found.add(set(item));
        }
        return found;
    }

    private static List<Set<Integer>> bounded(SqlNode place, int earlier, List<Set<Integer>> added) {
        if (earlier + added.size() > MOST_SETS) {
            throw new QueryError(place, "A query can have " + MOST_SETS + " grouping sets.");
        }
        return added;
    }

    private static List<Set<Integer>> product(SqlNode place, List<Set<Integer>> first, List<Set<Integer>> second) {
        List<Set<Integer>> all = new ArrayList<>();
        first.forEach(a -> all.addAll(
                bounded(place, all.size(), second.stream().map(b -> union(a, b)).toList())));
        return all;
    }

    private static Set<Integer> union(Set<Integer> first, Set<Integer> second) {
        return new TreeSet<>(Lists.concat(first, second));
    }

    private Set<Integer> set(SqlNode item) {
        if (OrderClause.isAll(item)) {
            return list.items.stream()
                    .filter(this::hasNoAggregate)
                    .map(this::key)
                    .collect(Collectors.toCollection(TreeSet::new));
        }
        List<SqlNode> parts = item instanceof SqlNodeList || item.getKind() == SqlKind.ROW
                ? SyntaxTrees.children(item)
                : List.of(item);
        return parts.stream().map(this::key).collect(Collectors.toCollection(TreeSet::new));
    }

    private boolean hasNoAggregate(SelectList.Item item) {
        return !(item.node() instanceof SqlLiteral)
                && AggregateSyntax.findIn(List.of(item.node())).isEmpty();
    }

    private int key(SqlNode node) {
        int position = OrderClause.position(node, list.items.size());
        SelectList.Item item = position >= 0
                ? list.items.get(position)
                : node instanceof SqlIdentifier name ? expressions.aliasFor(name) : null;
        return item == null ? key(expressions.term(node)) : key(item);
    }

    private int key(SelectList.Item item) {
        int position = key(expressions.term(item));
        if (item.column() == null) {
            selected.put(item.node(), position);
        }
        return position;
    }

    private int key(Term value) {
        return positions.computeIfAbsent(value.withoutSources(), unused -> {
            keys.add(value);
            return keys.size() - 1;
        });
    }

    /** The position of a key, or -1. */
    int indexOf(Term value) {
        return positions.getOrDefault(value.withoutSources(), -1);
    }
}
