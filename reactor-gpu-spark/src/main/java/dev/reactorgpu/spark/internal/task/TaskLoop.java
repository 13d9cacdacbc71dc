package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.util.TaskCompletionListener;
import org.reactivestreams.Publisher;
import org.reactivestreams.Subscription;
import reactor.core.Exceptions;
import reactor.core.publisher.BaseSubscriber;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Lends a task's thread to its pipeline. Spark wants its shuffle read and written on that thread, so it does both while it
 * waits for the pipeline's next item. When the task ends in any way, the pipeline is stopped and its memory is freed.
 */
final class TaskLoop {
    private static final long KILL_CHECK_MILLIS = 50;

    private final TaskContext task;
    private final BlockingQueue<Runnable> work = new LinkedBlockingQueue<>();
    private final Scope scope = new Scope();
    private final Owned resources = new Owned();

    TaskLoop(TaskContext task) {
        this.task = task;
        task.addTaskCompletionListener((TaskCompletionListener) ended -> end());
    }

    Scope scope() {
        return scope;
    }

    /** Runs things on the task's thread. */
    Scheduler scheduler() {
        return Schedulers.fromExecutor(work::add);
    }

    /** Waits for the first item. */
    <T> T await(Publisher<T> item) {
        return drain(item).next();
    }

    /** Subscribes, and keeps a stage's window of items requested beyond those that were taken. The scope must close any that are left. */
    <T> Iterator<T> drain(Publisher<T> items) {
        Drain<T> drain = new Drain<>();
        resources.<Resource>add(drain::dispose);
        items.subscribe(drain);
        return drain;
    }

    private void end() {
        try {
            resources.close();
        } finally {
            scope.end().join();
        }
    }

    /** Its fields belong to the task's thread. */
    private final class Drain<T> extends BaseSubscriber<T> implements Iterator<T> {
        private final Queue<T> ready = new ArrayDeque<>();
        private boolean complete;

        @Override
        protected void hookOnSubscribe(Subscription subscription) {
            request(Stages.WINDOW);
        }

        @Override
        protected void hookOnNext(T item) {
            work.add(() -> ready.add(item));
        }

        @Override
        protected void hookOnComplete() {
            work.add(() -> complete = true);
        }

        @Override
        protected void hookOnError(Throwable failure) {
            work.add(() -> {
                throw Exceptions.propagate(failure);
            });
        }

        @Override
        public boolean hasNext() {
            try {
                while (ready.isEmpty() && !complete) {
                    if (task.isInterrupted()) {
                        throw new TaskKilledException();
                    }
                    Runnable next = work.poll(KILL_CHECK_MILLIS, TimeUnit.MILLISECONDS);
                    if (next != null) {
                        next.run();
                    }
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new TaskKilledException();
            }
            return !ready.isEmpty();
        }

        @Override
        public T next() {
            if (!hasNext()) {
                throw new NoSuchElementException();
            }
            request(1);
            return ready.remove();
        }
    }
}
