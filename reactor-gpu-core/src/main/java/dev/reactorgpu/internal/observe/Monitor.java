package dev.reactorgpu.internal.observe;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.util.context.ContextView;

/** A context's running pipelines, and who listens to them. A listener that fails harms no pipeline. Thread-safe. */
public final class Monitor {
    private static final Logger LOG = LoggerFactory.getLogger(Monitor.class);

    private final Set<PipelineTrace> running = ConcurrentHashMap.newKeySet();
    private final Map<Object, TaskListener> taskListeners = new ConcurrentHashMap<>();
    private final Map<Object, PipelineListener> pipelineListeners = new ConcurrentHashMap<>();

    /** Hears of each task that has run, on the task's thread. */
    public interface TaskListener {
        void ended(String operator, boolean onStream, long waitNanos, long runNanos);
    }

    /** Hears of each pipeline, on threads that may block. */
    public interface PipelineListener {
        /** Returns what to run at the pipeline's end. */
        Runnable began(PipelineTrace pipeline, ContextView subscriber);
    }

    /** Adds the listener, unless there is one for this key. */
    public void onTasks(Object key, TaskListener listener) {
        taskListeners.putIfAbsent(key, listener);
    }

    /** Adds the listener, unless there is one for this key. */
    public void onPipelines(Object key, PipelineListener listener) {
        pipelineListeners.putIfAbsent(key, listener);
    }

    /** The oldest first. */
    public List<PipelineTrace> running() {
        return running.stream()
                .sorted(Comparator.comparingLong(PipelineTrace::id))
                .toList();
    }

    boolean hearsTasks() {
        return !taskListeners.isEmpty();
    }

    void taskEnded(String operator, boolean onStream, long waitNanos, long runNanos) {
        for (TaskListener listener : taskListeners.values()) {
            guard(() -> listener.ended(operator, onStream, waitNanos, runNanos));
        }
    }

    /** Returns what to run at the pipeline's end. */
    Runnable began(PipelineTrace pipeline, ContextView subscriber) {
        running.add(pipeline);
        List<Runnable> endings = new ArrayList<>();
        for (PipelineListener listener : pipelineListeners.values()) {
            guard(() -> endings.add(listener.began(pipeline, subscriber)));
        }
        return () -> {
            running.remove(pipeline);
            endings.forEach(Monitor::guard);
        };
    }

    private static void guard(Runnable call) {
        try {
            call.run();
        } catch (RuntimeException | LinkageError e) {
            LOG.warn("A meter or an observation handler failed.", e);
        }
    }
}
