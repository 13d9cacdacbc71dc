package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/** Waits until {@code isOpen}, which is asked whenever a task of the scan ends, or else until all before it has been emitted. */
record GatedTask(BooleanSupplier isOpen, Supplier<Result<TableHandle>> body) implements HostTask<TableHandle> {
    @Override
    public boolean tryStart(boolean first) {
        return first || isOpen.getAsBoolean();
    }

    @Override
    public Result<TableHandle> run() {
        return body.get();
    }
}
