package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** k-means in one context. The input is read once, and its unit vectors are kept in tables that can spill. */
public final class KMeansFit {
    private KMeansFit() {}

    public static Mono<Lloyd.Fitted> run(
            OperatorContext context, Flux<PartitionedTable> input, RowType columns, Lloyd.Settings settings) {
        Lloyd lloyd = new Lloyd(settings);
        KMeansSteps steps = new KMeansSteps(context, 0);
        Flux<PartitionedTable> vectors = steps.unitVectors(input, columns, settings.column());
        if (settings.sampleRows() < Long.MAX_VALUE) {
            vectors = RowSample.of(context, vectors, settings.sampleRows(), lloyd.nextSeed());
        }
        return Batching.coalesce(context, vectors, context.query().batchBytes())
                .collectList()
                .flatMap(tables -> {
                    long rows = PartitionedTable.rows(tables);
                    lloyd.requireRows(rows);
                    return steps.start(steps.shared(tables), settings.clusters(), lloyd.nextSeed(), lloyd.nextSeed())
                            .flatMap(start -> lloyd.rounds(start, rows, last -> round(steps, tables, last)));
                });
    }

    private static Mono<ClusterMeans> round(KMeansSteps steps, List<PartitionedTable> tables, Lloyd.Fitted last) {
        // Every other round goes backwards, and so begins with the tables that are still on the device.
        List<PartitionedTable> order = new ArrayList<>(tables);
        if (last.inertia().size() % 2 == 1) {
            Collections.reverse(order);
        }
        return steps.sums(steps.shared(order), last.centroids())
                .flatMap(sums -> steps.compute(List.of(sums), 0, step -> {
                    try (HostTable host = step.open(sums).download()) {
                        return new ClusterMeans(host.columns(), last.centroids());
                    }
                }));
    }
}
