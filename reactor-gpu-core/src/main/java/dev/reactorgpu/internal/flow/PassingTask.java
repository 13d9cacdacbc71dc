package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.util.Resource;

/** A task that only emits an item, which it owns until then. A stage takes the item without giving the task a thread. */
public final class PassingTask<O extends Resource> implements HostTask<O> {
    private final O item;
    private boolean passed;

    public PassingTask(O item) {
        this.item = item;
    }

    O take() {
        passed = true;
        return item;
    }

    @Override
    public Result<O> run() {
        return Result.of(take());
    }

    @Override
    public void close() {
        if (!passed) {
            item.close();
        }
    }
}
