package dev.reactorgpu.internal.flow;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A stage's tasks and finished items, in output order. Only the stage's drain loop uses it. */
final class OrderedTaskQueue<O extends Resource> {
    private final TaskRunner<O> runner;
    private final Runnable onTaskEnd;
    private final Queue<Ended<O>> ended = new ConcurrentLinkedQueue<>();
    private final List<Slot<O>> slots = new ArrayList<>();
    private boolean ordered;

    /** Holds a task that waits for its start, a running task, or an item. */
    private static final class Slot<O extends Resource> {
        @Nullable
        Task<O> task;

        TaskRunner<O>.@Nullable RunningTask running;

        @Nullable
        O item;
    }

    private record Ended<O extends Resource>(
            Slot<O> slot, Result<O> result, @Nullable Throwable failure) {}

    OrderedTaskQueue(TaskRunner<O> runner, boolean ordered, Runnable onTaskEnd) {
        this.runner = runner;
        this.ordered = ordered;
        this.onTaskEnd = onTaskEnd;
    }

    /** From now on no item overtakes another. */
    void keepOrder() {
        ordered = true;
    }

    int size() {
        return slots.size();
    }

    void add(List<Task<O>> tasks) {
        slots.addAll(slotsFor(Result.then(tasks)));
    }

    private List<Slot<O>> slotsFor(Result<O> result) {
        List<Slot<O>> added = new ArrayList<>();
        for (O item : result.items()) {
            Slot<O> slot = new Slot<>();
            slot.item = item;
            added.add(slot);
        }
        for (Task<O> task : result.tasks()) {
            Slot<O> slot = new Slot<>();
            if (task instanceof PassingTask<O> passing) {
                slot.item = passing.take();
            } else {
                slot.task = task;
            }
            added.add(slot);
        }
        return added;
    }

    /** Puts each ended task's result in its place, and returns the first failure. */
    @Nullable
    Throwable collect() {
        Throwable first = null;
        for (Ended<O> end = ended.poll(); end != null; end = ended.poll()) {
            int index = slots.indexOf(end.slot());
            slots.remove(index);
            slots.addAll(index, slotsFor(end.result()));
            first = first == null ? end.failure() : first;
        }
        return first;
    }

    /** Starts the waiting tasks among the first {@code count} places. */
    void start(int count) {
        for (int i = 0; i < Math.min(Math.max(count, 1), slots.size()); i++) {
            Slot<O> slot = slots.get(i);
            Task<O> task = slot.task;
            if (task != null && (i < count || task.isPlanning()) && !isTooFarAhead(task, i) && task.tryStart(i == 0)) {
                slot.task = null;
                slot.running = runner.start(task, (result, failure) -> {
                    ended.add(new Ended<>(slot, result, failure));
                    onTaskEnd.run();
                });
            }
        }
    }

    /** Tables that wait for their turn would otherwise fill a small budget, and be spilled to make room for the first. */
    private static boolean isTooFarAhead(Task<?> task, int place) {
        return task instanceof DeviceTask<?> step
                && step.isSource()
                && place >= step.engine().batchesAhead();
    }

    /** Removes the next item that may be emitted. */
    @Nullable
    O poll() {
        for (int i = 0; i < (ordered ? Math.min(1, slots.size()) : slots.size()); i++) {
            if (slots.get(i).item != null) {
                return slots.remove(i).item;
            }
        }
        return null;
    }

    /** Closes items and waiting tasks, and cancels running tasks, which stay until they end. */
    void abort() {
        List<Resource> unwanted = new ArrayList<>();
        for (Slot<O> slot : slots) {
            if (slot.running != null) {
                slot.running.cancel();
            } else {
                unwanted.add(requireNonNull(slot.task != null ? slot.task : slot.item));
            }
        }
        slots.removeIf(slot -> slot.running == null);
        Owned.closeAll(unwanted);
    }
}
