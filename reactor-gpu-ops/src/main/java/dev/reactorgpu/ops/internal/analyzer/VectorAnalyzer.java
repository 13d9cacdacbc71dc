package dev.reactorgpu.ops.internal.analyzer;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorColumn;
import dev.reactorgpu.ops.internal.plan.EarlierMatchNode;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.SearchNode;
import dev.reactorgpu.ops.internal.plan.TransformNode;
import dev.reactorgpu.ops.internal.vector.CentroidAssignment;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Plans the steps on a column of vectors. */
public final class VectorAnalyzer {
    private VectorAnalyzer() {}

    private static Symbol id(PlanBuilder rows, String name) {
        Symbol id = rows.resolve(name);
        if (!id.type().isComparable()) {
            throw new GpuException("Column \"" + name + "\" is " + id.type() + ", which cannot be an id.");
        }
        return id;
    }

    /** Gives the columns of a {@link SearchNode} under these names. */
    public static Plan search(
            PlanBuilder rows,
            String vectorColumn,
            String idColumn,
            HostMatrix queries,
            int k,
            boolean unit,
            boolean dot,
            List<String> names) {
        Symbol vectors = rows.resolve(vectorColumn);
        Symbol id = id(rows, idColumn);
        VectorColumn column =
                new VectorColumn(vectors.type().field(vectorColumn), queries.width(), "the queries", unit);
        SymbolAllocator symbols = rows.analyzer.symbols;
        RowType columns = RowType.of(
                symbols.named(names.get(0), ValueType.INT64),
                symbols.named(names.get(1), ValueType.INT64),
                symbols.named(names.get(2), id.type()),
                symbols.named(names.get(3), ValueType.FLOAT32));
        return Plan.of(new SearchNode(vectors, column, id, queries, k, dot, columns), rows.plan());
    }

    /**
     * How the rows of a cluster are ranked: by the keys, or without any by their cosine distance from the centroid, and then
     * by id.
     *
     * @param descending of that distance and the id
     */
    public record Ranking(List<UnresolvedExpr.Sorted> keys, boolean descending) {}

    /** Assigns the rows to centroids, and gives the columns of an {@link EarlierMatchNode} under these names. */
    public static Plan earlierMatches(
            PlanBuilder rows,
            String vectorColumn,
            String idColumn,
            CentroidAssignment centroids,
            Ranking ranking,
            List<String> names) {
        Symbol vectors = rows.resolve(vectorColumn);
        VectorColumn.requireVectors(vectors.type().field(vectorColumn));
        Symbol id = id(rows, idColumn);
        Ordering given = rows.ordering(ranking.keys);
        SortOrder direction = new SortOrder(ranking.descending, false);
        Symbol idKey = rows.ordering(List.of(new UnresolvedExpr.Sorted(new UnresolvedExpr.Name(idColumn), direction)))
                .keys()
                .get(0);
        List<Symbol> carried = Lists.concat(List.of(id, idKey), given.keys()).stream()
                .distinct()
                .toList();

        SymbolAllocator symbols = rows.analyzer.symbols;
        Symbol matrix = symbols.hidden(Matrix.TYPE);
        Map<Symbol, Symbol> copies = new LinkedHashMap<>();
        carried.forEach(column -> copies.put(column, symbols.named(column.label(), column.type())));
        Symbol cluster = symbols.named("$centroid", ValueType.INT32);
        Symbol cosineDistance = symbols.named("$cosine distance", ValueType.FLOAT32);
        RowType assigned = RowType.of(Lists.concat(
                Lists.concat(List.of(matrix), copies.values()),
                List.of(cluster, symbols.hidden(ValueType.FLOAT32), cosineDistance)));
        Plan plan = Plan.of(
                new TransformNode(centroids.operator(vectorColumn, false, input -> assigned.schema()), assigned),
                rows.plan().select(Lists.concat(List.of(vectors), carried)));

        Map<Symbol, SortOrder> order = new LinkedHashMap<>();
        order.put(cluster, SortOrder.ASCENDING);
        for (int i = 0; i < given.keys().size(); i++) {
            order.put(
                    requireNonNull(copies.get(given.keys().get(i))),
                    given.orders().get(i));
        }
        if (given.keys().isEmpty()) {
            order.put(cosineDistance, direction);
        }
        order.putIfAbsent(requireNonNull(copies.get(idKey)), direction);
        EarlierMatchNode node = new EarlierMatchNode(
                matrix,
                centroids.width(),
                Ordering.of(order),
                requireNonNull(copies.get(id)),
                symbols.hidden(id.type()),
                symbols.hidden(ValueType.FLOAT32));
        return rows.analyzer.output(
                Plan.of(node, plan),
                List.of(
                        new Analyzer.NamedTerm(names.get(0), node.id()),
                        new Analyzer.NamedTerm(names.get(1), node.match()),
                        new Analyzer.NamedTerm(names.get(2), node.cosine())));
    }

    /** Applies an operator that keeps the columns as they are. */
    public static Plan inspect(PlanBuilder rows, TableOperator operator) {
        return rows.transform(operator, rows.plan().output().schema());
    }
}
