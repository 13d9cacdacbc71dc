package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.memory.Reservation;
import dev.reactorgpu.internal.memory.TableCell;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;

/** What a running {@link DeviceTask} works with. It is valid only on the step's thread and during the step. */
public final class StepContext {
    private final Engine engine;
    private final Reservation reservation;
    private final String origin;
    private final int stream;
    private final Owned temporaries = new Owned();
    private final Owned outputs = new Owned();

    StepContext(Engine engine, Reservation reservation, String origin, int stream) {
        this.engine = engine;
        this.reservation = reservation;
        this.origin = origin;
        this.stream = stream;
    }

    public Engine engine() {
        return engine;
    }

    public Backend backend() {
        return engine.backend();
    }

    public int stream() {
        return stream;
    }

    /** Has the resource closed when the step ends, after its stream has finished. */
    public <T extends AutoCloseable> T temporary(T resource) {
        return temporaries.add(resource);
    }

    /** Has the resource closed if the step fails. Otherwise the step's result must own it. */
    public <T extends AutoCloseable> T output(T resource) {
        return outputs.add(resource);
    }

    /** Waits for the stream, and makes the batch a spillable table that is an {@link #output}. Takes ownership. */
    public TableHandle emit(Batch batch, Schema schema) {
        return emit(List.of(batch), schema).get(0);
    }

    /** Does the same for several batches, with one wait. */
    public List<TableHandle> emit(List<Batch> batches, Schema schema) {
        Deque<Batch> unclaimed = new ArrayDeque<>(batches);
        try {
            backend().await();
            List<TableHandle> tables = new ArrayList<>();
            while (!unclaimed.isEmpty()) {
                TableCell cell = TableCell.onDevice(engine.tiers(), unclaimed.getFirst(), schema, origin, reservation);
                unclaimed.removeFirst();
                tables.add(output(new TableHandle(engine, cell)));
            }
            return tables;
        } finally {
            Owned.closeAll(unclaimed);
        }
    }

    /** Runs the task. Whatever happens, the stream is idle and the temporaries are closed afterwards. */
    <O extends Resource> Result<O> run(DeviceTask<O> task) throws Exception {
        try (outputs) {
            Result<O> result;
            Resource idleStream = backend()::await;
            try (temporaries;
                    idleStream) {
                result = task.run(this);
                // From here the result owns the outputs, but the stream can still report an error.
                outputs.handOver(result);
                result.items().forEach(outputs::add);
                result.tasks().forEach(outputs::add);
            }
            return outputs.handOver(result);
        }
    }
}
