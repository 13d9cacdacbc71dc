package dev.reactorgpu.spark.internal.ship;

import dev.reactorgpu.internal.flow.FunctionRunner;
import org.apache.spark.broadcast.Broadcast;

/** What {@link BroadcastOperator} is for an operator, for a function over groups with its options. */
public record BroadcastFunction(Broadcast<byte[]> serialized) implements FunctionRunner.Factory {
    @Override
    public FunctionRunner get() {
        return unpacked().get();
    }

    private FunctionRunner.Factory unpacked() {
        return BroadcastValues.unpacked(serialized, FunctionRunner.Factory.class);
    }

    private Object readResolve() {
        return unpacked();
    }
}
