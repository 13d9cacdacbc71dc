package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;

/** Gives the tables of some tasks, and of those that follow from them, to other tasks instead of the stage's subscriber. */
final class DivertedTasks {
    private final Function<TableHandle, Task<TableHandle>> consumer;
    private final AtomicInteger open = new AtomicInteger();

    /** @param consumer makes a task that owns the table */
    DivertedTasks(Function<TableHandle, Task<TableHandle>> consumer) {
        this.consumer = consumer;
    }

    /** Whether they have all been closed. */
    boolean haveEnded() {
        return open.get() == 0;
    }

    List<Task<TableHandle>> divert(List<Task<TableHandle>> tasks) {
        open.addAndGet(tasks.size());
        return tasks.stream()
                .<Task<TableHandle>>map(task -> task instanceof DeviceTask<TableHandle> step
                        ? new OnDevice(step)
                        : new OnHost((HostTask<TableHandle>) task))
                .toList();
    }

    private Result<TableHandle> divert(Result<TableHandle> result) {
        try (Owned owned = new Owned()) {
            result.items().forEach(owned::add);
            result.tasks().forEach(owned::add);
            List<Task<TableHandle>> tasks = new ArrayList<>();
            result.items().forEach(table -> tasks.add(owned.add(consumer.apply(table))));
            tasks.addAll(result.tasks());
            return owned.handOver(Result.then(divert(tasks)));
        }
    }

    /** The methods of {@link Task}, which is sealed, for both kinds. */
    abstract class Diverted {
        private final Task<TableHandle> task;

        Diverted(Task<TableHandle> task) {
            this.task = task;
        }

        public boolean tryStart(boolean first) {
            return task.tryStart(first);
        }

        public void close() {
            try {
                task.close();
            } finally {
                open.decrementAndGet();
            }
        }
    }

    private final class OnHost extends Diverted implements HostTask<TableHandle> {
        private final HostTask<TableHandle> work;

        OnHost(HostTask<TableHandle> work) {
            super(work);
            this.work = work;
        }

        @Override
        public Result<TableHandle> run() throws IOException {
            return divert(work.run());
        }
    }

    private final class OnDevice extends Diverted implements DeviceTask<TableHandle> {
        private final DeviceTask<TableHandle> work;

        OnDevice(DeviceTask<TableHandle> work) {
            super(work);
            this.work = work;
        }

        @Override
        public Engine engine() {
            return work.engine();
        }

        @Override
        public List<TableHandle> inputs() {
            return work.inputs();
        }

        @Override
        public long estimate() {
            return work.estimate();
        }

        @Override
        public Result<TableHandle> run(StepContext step) throws Exception {
            return divert(work.run(step));
        }

        @Override
        public boolean isSource() {
            return work.isSource();
        }

        @Override
        public boolean isRetryable() {
            return work.isRetryable();
        }

        @Override
        public List<Task<TableHandle>> split() {
            return divert(work.split());
        }
    }
}
