package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.SearchNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Passes each table by the queries, a block of them at a time. Steps run one after the other, because the scores that a block
 * has reached rule out nearly all later rows. For one subscription.
 */
public final class SearchOperator {
    /** An estimate, with the id. */
    private static final int MATCH_BYTES = 32;

    private final OperatorContext context;
    private final SearchNode node;
    private final int queriesInBlock;
    private final List<PartitionedTable> blocks = new ArrayList<>();

    /** The scores and ids of each block's matches so far, equally many for each query. */
    private final Map<Integer, PartitionedTable> best = new ConcurrentHashMap<>();

    private long steps;

    private SearchOperator(OperatorContext context, SearchNode node) {
        this.context = context;
        this.node = node;
        HostMatrix queries = node.queries();
        long forQuery = Matrix.rowBytes(queries.width()) + (long) MATCH_BYTES * node.k();
        queriesInBlock = (int) Sizes.clamp(context.query().batchBytes() / forQuery, 1, queries.rows());
        for (int from = 0; from < queries.rows(); from += queriesInBlock) {
            blocks.add(Matrices.adopt(context, queries.slice(from, Math.min(queries.rows(), from + queriesInBlock))));
        }
    }

    public static Flux<PartitionedTable> apply(OperatorContext context, Flux<PartitionedTable> input, SearchNode node) {
        return Mono.fromSupplier(() -> new SearchOperator(context, node))
                .subscribeOn(Threads.signals())
                .flatMapMany(search -> search.run(input));
    }

    private Flux<PartitionedTable> run(Flux<PartitionedTable> input) {
        Flux<PartitionedTable> matrices = context.map(
                input,
                MemoryEstimate.NONE.plusPerRow(Matrix.rowBytes(node.queries().width()) + 8),
                (step, rows, partition) -> step.emitBounded(
                        Matrices.usable(rows, node.vectors(), node.column(), List.of(node.id())), null));
        Flux<PartitionedTable> repeated = context.inOrder(
                Batching.coalesce(context, matrices, context.query().batchBytes()), this::onceForEachBlock);
        // A step may be run again, so its block's matches change only when it has emitted them.
        return context.inOrder(repeated, 1, table -> List.of(search(table, (int) (steps++ % blocks.size()))))
                .doOnNext(found -> best.put(found.number(), found.table()))
                .then()
                .as(Concat.then(Flux.range(0, blocks.size()).concatMap(this::result)));
    }

    private List<Task<PartitionedTable>> onceForEachBlock(PartitionedTable table) {
        try (table) {
            return blocks.stream()
                    .map(block -> OperatorContext.passing(context.query().share(table)))
                    .toList();
        }
    }

    private record Found(int number, PartitionedTable table) implements Resource {
        @Override
        public void close() {
            table.close();
        }
    }

    private Task<Found> search(PartitionedTable table, int block) {
        PartitionedTable queries = context.query().share(blocks.get(block));
        PartitionedTable earlier = best.remove(block);
        int k = Math.min(node.k(), table.rows() + (earlier == null ? 0 : earlier.rows() / queries.rows()));
        int width = node.queries().width();
        return context.task(
                earlier == null ? List.of(table, queries) : List.of(table, queries, earlier),
                Matrices.scratch(table, queries) + (long) MATCH_BYTES * k * queries.rows(),
                step -> {
                    Columns rows = step.open(table);
                    Columns known = earlier == null ? null : step.open(earlier);
                    Columns matches = step.own(
                            step.kernels()
                                    .vectors()
                                    .top(
                                            new Matrix(step.open(queries).batch(), width),
                                            new Matrix(rows.batch(), width),
                                            known == null ? null : known.batch(),
                                            k,
                                            node.dot()),
                            Matrices.MATCHES);
                    List<Symbol> id = List.of(node.id());
                    Columns ids = known == null
                            ? rows.select(id)
                            : step.concatenate(List.of(known.select(id), rows.select(id)));
                    Columns found = matches.select(List.of(Matrices.SCORE))
                            .beside(ids.gather(matches.select(List.of(Columns.ROW_NUMBER))));
                    return Result.of(new Found(block, step.keep(found, null)));
                });
    }

    private Flux<PartitionedTable> result(int block) {
        int queries = blocks.get(block).rows();
        blocks.get(block).close();
        PartitionedTable found = best.remove(block);
        if (found == null) {
            return Flux.empty();
        }
        return context.once(List.of(found), MemoryEstimate.NONE.plusPerRow(24), step -> {
            int[] counts = new int[queries];
            Arrays.fill(counts, found.rows() / queries);
            long[] ones = new long[queries];
            Arrays.fill(ones, 1);
            List<Symbol> columns = node.columns().symbols();
            RowType query = RowType.of(columns.get(0));
            Backend backend = step.backend();
            Columns numbers =
                    step.own(backend.sequences(new long[] {(long) block * queriesInBlock}, new int[] {queries}), query);
            Columns all = step.own(backend.repeat(numbers.batch(), counts), query)
                    .beside(step.own(backend.sequences(ones, counts), RowType.of(columns.get(1))))
                    .beside(step.open(found).select(List.of(node.id(), Matrices.SCORE)));
            return step.emit(all.as(node.columns()), null);
        });
    }
}
