package dev.reactorgpu.spark.internal.ship;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.TableOperator;
import org.apache.spark.broadcast.Broadcast;
import reactor.core.publisher.Flux;

/**
 * Stands for a user's operator in a task's plan, and turns into it on the executor. The operator, with all that it has
 * captured, is sent to each executor once and is shared by its tasks.
 */
public record BroadcastOperator(Broadcast<byte[]> serialized) implements TableOperator {
    @Override
    public Flux<GpuTable> apply(Flux<GpuTable> tables) {
        return unpacked().apply(tables);
    }

    private TableOperator unpacked() {
        return BroadcastValues.unpacked(serialized, TableOperator.class);
    }

    /** The task's own thread reads the plan, and it is the one that knows the application's jars. */
    private Object readResolve() {
        return unpacked();
    }
}
