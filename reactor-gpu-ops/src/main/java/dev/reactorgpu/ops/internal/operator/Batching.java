package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Changes the sizes of tables, and keeps the order of the rows. */
public final class Batching {
    private Batching() {}

    /** Gives each table exactly this many rows, except the last and those before a marker. */
    public static Flux<PartitionedTable> toRows(OperatorContext context, Flux<PartitionedTable> input, int rows) {
        return Stages.apply(input, Stages.Options.named(context.name()), () -> new Gathering(context) {
            private int filled;

            @Override
            public List<Task<PartitionedTable>> accept(PartitionedTable table) {
                if (table.isMarker()) {
                    filled = 0;
                    return flushBefore(table);
                }
                List<Task<PartitionedTable>> tasks = new ArrayList<>();
                try (table) {
                    for (int from = 0; from < table.rows(); ) {
                        int count = Math.min(rows - filled, table.rows() - from);
                        add(context.query().share(table), from, from + count);
                        from += count;
                        filled = (filled + count) % rows;
                        tasks.addAll(filled == 0 ? flush() : List.of());
                    }
                }
                return tasks;
            }
        });
    }

    /** Joins neighbouring tables of one partition for as long as they stay within this many bytes. */
    public static Flux<PartitionedTable> coalesce(OperatorContext context, Flux<PartitionedTable> input, long bytes) {
        return Stages.apply(input, Stages.Options.named(context.name()), () -> new Gathering(context) {

            private @Nullable HashPartition partition;

            @Override
            public List<Task<PartitionedTable>> accept(PartitionedTable table) {
                boolean fits = bytes() + table.bytes() <= bytes && Objects.equals(partition, table.partition());
                List<Task<PartitionedTable>> tasks = fits ? List.of() : flush();
                partition = table.partition();
                add(table);
                return tasks;
            }
        });
    }

    /** Emits the tables, with small ones joined. */
    static Flux<PartitionedTable> replay(OperatorContext context, List<PartitionedTable> tables) {
        return tables.size() < 2
                ? Flux.fromIterable(tables)
                : coalesce(context, Flux.fromIterable(tables), context.query().batchBytes());
    }

    /** Cuts up the tables that are far larger than a source would make them. */
    public static Flux<PartitionedTable> bound(OperatorContext context, Flux<PartitionedTable> input) {
        return context.inOrder(
                input,
                table -> List.of(
                        table.bytes() <= 3 * context.query().batchBytes()
                                ? OperatorContext.passing(table)
                                : context.mapping(
                                        table,
                                        MemoryEstimate.timesInput(1),
                                        (step, rows, partition) -> step.emitBounded(rows, partition))));
    }

    /** Cuts up the tables for which a step that cannot be split would need more than half of the budget. */
    static Flux<PartitionedTable> toFit(OperatorContext context, Flux<PartitionedTable> input, MemoryEstimate memory) {
        long room = Math.max(1, context.query().engine().semaphore().limit() / 2);
        return context.inOrder(
                input,
                table -> List.of(
                        memory.of(List.of(table)) <= room
                                ? OperatorContext.passing(table)
                                : context.mapping(
                                        table,
                                        MemoryEstimate.timesInput(1),
                                        (step, rows, partition) -> step.emitInParts(
                                                rows,
                                                memory.bytes(rows.batch().bytes(), rows.rows()) / room + 1,
                                                partition))));
    }
}
