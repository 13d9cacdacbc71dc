package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Changes the sizes of tables, and keeps the order of the rows. */
public final class Batching {
    private Batching() {}

    /** Gives each table but the last exactly this many rows. */
    public static Flux<PartitionedTable> toRows(OperatorContext context, Flux<PartitionedTable> input, int rows) {
        return Stages.apply(input, Stages.Options.named(context.name()), () -> new Gathering(context) {
            private int filled;

            @Override
            public List<Task<PartitionedTable>> accept(PartitionedTable table) {
                List<Task<PartitionedTable>> tasks = new ArrayList<>();
                try (table) {
                    for (int from = 0; from < table.rows(); ) {
                        int count = Math.min(rows - filled, table.rows() - from);
                        add(context.query().share(table), from, from + count);
                        from += count;
                        filled = (filled + count) % rows;
                        tasks.addAll(filled == 0 ? finish() : List.of());
                    }
                }
                return tasks;
            }
        });
    }

    /** Joins neighbouring tables of one partition for as long as they stay within this many bytes. */
    public static Flux<PartitionedTable> coalesce(OperatorContext context, Flux<PartitionedTable> input, long bytes) {
        return Stages.apply(input, Stages.Options.named(context.name()), () -> new Gathering(context) {
            private long filled;
            private @Nullable HashPartition partition;

            @Override
            public List<Task<PartitionedTable>> accept(PartitionedTable table) {
                boolean fits = filled + table.bytes() <= bytes && Objects.equals(partition, table.partition());
                List<Task<PartitionedTable>> tasks = fits ? List.of() : finish();
                filled = (fits ? filled : 0) + table.bytes();
                partition = table.partition();
                add(table, 0, table.rows());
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

    /** Collects ranges of rows, and makes one table of them at each {@link #finish}. */
    private abstract static class Gathering implements Operator<PartitionedTable, PartitionedTable> {
        private final OperatorContext context;
        private final List<TableSlice> pending = new ArrayList<>();

        Gathering(OperatorContext context) {
            this.context = context;
        }

        void add(PartitionedTable table, int from, int to) {
            pending.add(new TableSlice(table, from, to));
        }

        @Override
        public List<Task<PartitionedTable>> finish() {
            List<TableSlice> ranges = List.copyOf(pending);
            pending.clear();
            return ranges.isEmpty() ? List.of() : List.of(join(ranges));
        }

        private Task<PartitionedTable> join(List<TableSlice> ranges) {
            List<PartitionedTable> tables = TableSlice.tables(ranges);
            PartitionedTable first = tables.get(0);
            if (ranges.size() == 1 && ranges.get(0).rows() == first.rows()) {
                return OperatorContext.passing(first);
            }
            HashPartition partition = PartitionedTable.commonPartition(tables);
            return context.task(
                    tables,
                    TableSlice.bytes(ranges),
                    step -> Result.of(step.keep(
                            step.concatenate(ranges.stream()
                                    .map(range -> range.open(step))
                                    .toList()),
                            partition)));
        }

        @Override
        public void close() {
            Owned.closeAll(TableSlice.tables(pending));
        }
    }
}
