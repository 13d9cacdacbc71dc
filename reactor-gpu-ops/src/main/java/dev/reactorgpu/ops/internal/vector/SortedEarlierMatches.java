package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.EarlierMatchNode;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/**
 * Compares the rows of each sorted table with each other. If its first cluster began in earlier tables, those rows then meet
 * each earlier part in a step of its own, so a cluster may be far larger than the device. For one subscription.
 */
final class SortedEarlierMatches {
    private final OperatorContext context;
    private final EarlierMatchNode node;
    private final EarlierMatchScorer scorer;

    /** The vectors and ids of the latest cluster's parts so far. */
    private final List<PartitionedTable> history = new ArrayList<>();

    private int latest = EarlierMatchScorer.NO_CLUSTER;

    private SortedEarlierMatches(OperatorContext context, EarlierMatchNode node) {
        this.context = context;
        this.node = node;
        scorer = new EarlierMatchScorer(node);
    }

    /** One cluster's rows in a table, as their vectors and ids. */
    private record Part(int cluster, PartitionedTable rows) {}

    /** The results within one table: those of its first part, and those of the other rows if there are any. */
    private record Scored(Part first, Part last, List<PartitionedTable> results) implements Resource {
        @Override
        public void close() {
            Owned.closeAll(Lists.concat(List.of(first.rows, last.rows), results));
        }
    }

    static Flux<PartitionedTable> apply(OperatorContext context, Flux<PartitionedTable> input, EarlierMatchNode node) {
        SortedEarlierMatches operator = new SortedEarlierMatches(context, node);
        Flux<Scored> scored = context.map(
                Batching.coalesce(context, input, context.query().batchBytes()),
                MemoryEstimate.timesInput(2).plusPerRow(64),
                (step, rows, partition) -> List.of(operator.score(rows)));
        return context.inOrder(scored, operator::withHistory).doOnComplete(operator::forget);
    }

    private Scored score(Columns rows) {
        KernelContext step = rows.step();
        int[] clusters = scorer.clusters(rows);
        int[] starts = EarlierMatchScorer.starts(clusters);
        int count = starts.length;
        Columns results = scorer.within(rows, starts);
        Columns vectors = rows.select(List.of(node.vectors(), node.id()));
        int firstRows =
                (int) IntStream.of(starts).takeWhile(start -> start == 0).count();
        PartitionedTable first = step.keep(vectors.slice(0, firstRows), null);
        PartitionedTable last = firstRows == count ? null : step.keep(vectors.slice(starts[count - 1], count), null);
        List<PartitionedTable> kept = List.copyOf(
                step.split(results, new int[] {0, firstRows, count}, i -> null).values());
        return new Scored(
                new Part(clusters[0], first),
                new Part(clusters[count - 1], last == null ? context.query().share(first) : last),
                kept);
    }

    private List<Task<PartitionedTable>> withHistory(Scored scored) {
        if (scored.first.cluster != latest || latest == EarlierMatchScorer.NO_CLUSTER) {
            forget();
        }
        List<Task<PartitionedTable>> tasks = new ArrayList<>();
        List<PartitionedTable> earlier =
                history.stream().map(context.query()::share).toList();
        if (earlier.isEmpty()) {
            scored.first.rows.close();
            tasks.add(OperatorContext.passing(scored.results.get(0)));
        } else {
            tasks.add(compare(scored.first.rows, scored.results.get(0), earlier, earlier.size() - 1));
        }
        scored.results.stream().skip(1).map(OperatorContext::passing).forEach(tasks::add);
        if (scored.last.cluster != latest) {
            forget();
        }
        latest = scored.last.cluster;
        history.add(scored.last.rows);
        return tasks;
    }

    private void forget() {
        Owned.closeAll(history);
        history.clear();
    }

    /** Goes back through the earlier parts, so that the earliest row wins a tie. */
    private Task<PartitionedTable> compare(
            PartitionedTable vectors, PartitionedTable known, List<PartitionedTable> earlier, int index) {
        PartitionedTable part = earlier.get(index);
        return context.task(
                List.of(vectors, known, part), Matrices.scratch(vectors, part) + 3 * known.bytes(), step -> {
                    PartitionedTable better =
                            step.keep(scorer.against(step.open(vectors), step.open(known), step.open(part)), null);
                    return index == 0
                            ? Result.of(better)
                            : Result.then(compare(context.query().share(vectors), better, earlier, index - 1));
                });
    }
}
