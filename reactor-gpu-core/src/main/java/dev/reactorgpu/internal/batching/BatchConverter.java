package dev.reactorgpu.internal.batching;

import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Makes a table of each batch, with its checkpoint. Batches of a later span wait as tables, which can spill. */
public final class BatchConverter<R> implements Operator<RecordBatch<R>, TableHandle> {
    private final Function<List<R>, TableHandle> convert;
    private final Map<Integer, List<WaitingTable>> waiting = new HashMap<>();
    private @Nullable Checkpoint checkpoint;
    private boolean started;
    private int span;

    private record WaitingTable(TableHandle table, Map<String, Long> offsets) {}

    private record EmitTask(
            Supplier<TableHandle> table,
            Resource input,
            @Nullable Checkpoint checkpoint) implements HostTask<TableHandle> {
        @Override
        public Result<TableHandle> run() {
            return Result.of(table.get().claimWith(checkpoint));
        }

        @Override
        public void close() {
            input.close();
        }
    }

    /** Takes the checkpoint of the first table, or null for tables without any. */
    public BatchConverter(Function<List<R>, TableHandle> convert, @Nullable Checkpoint first) {
        this.convert = convert;
        checkpoint = first;
    }

    @Override
    public List<Task<TableHandle>> accept(RecordBatch<R> batch) {
        if (batch.span > span) {
            // No task does this, because the table must be there when its span begins.
            try (batch) {
                waiting.computeIfAbsent(batch.span, unused -> new ArrayList<>())
                        .add(new WaitingTable(convert.apply(batch.records), batch.offsets()));
            }
            return List.of();
        }
        List<Task<TableHandle>> tasks = new ArrayList<>();
        tasks.add(new EmitTask(() -> convert.apply(batch.records), batch, advance(batch.offsets())));
        if (batch.endsSpan) {
            span++;
            for (WaitingTable next : waiting.getOrDefault(span, List.of())) {
                tasks.add(new EmitTask(next::table, next.table, advance(next.offsets)));
            }
            waiting.remove(span);
        }
        return tasks;
    }

    private @Nullable Checkpoint advance(Map<String, Long> offsets) {
        if (started && checkpoint != null) {
            checkpoint = checkpoint.next(checkpoint.read().with(offsets));
        }
        started = true;
        return checkpoint;
    }

    @Override
    public void close() {
        Owned.closeAll(waiting.values().stream()
                .flatMap(List::stream)
                .map(WaitingTable::table)
                .toList());
    }
}
