package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.plan.FetchNode;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import reactor.core.publisher.Flux;

/** Collects the few ids that its input has, and then reads their rows. */
public final class FetchOperator {
    private FetchOperator() {}

    public static Flux<PartitionedTable> apply(OperatorContext context, Flux<PartitionedTable> input, FetchNode node) {
        Set<Long> ids = ConcurrentHashMap.newKeySet();
        List<String> columns =
                node.columns().symbols().stream().map(Symbol::label).toList();
        Flux<PartitionedTable> collecting = context.map(input, MemoryEstimate.NONE, (step, rows, partition) -> {
            rows.select(List.of(node.rowId())).literals().forEach(id -> ids.add((Long) requireNonNull(id.value())));
            return List.of();
        });
        Flux<TableHandle> fetched = Flux.defer(() -> node.table()
                .fetcher()
                .orElseThrow()
                .fetch(
                        context.query().engine(),
                        columns,
                        ids.stream().mapToLong(Long::longValue).toArray()));
        return collecting
                .then()
                .as(Concat.then(Boundaries.enter(
                        context, fetched, node.columns(), node.table().origin())));
    }
}
