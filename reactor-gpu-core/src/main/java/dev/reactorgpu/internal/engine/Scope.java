package dev.reactorgpu.internal.engine;

import dev.reactorgpu.internal.memory.Activity;
import dev.reactorgpu.internal.observe.PipelineTrace.Outcome;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** The stages of one running pipeline and the handles that travel between them. Its end leaves none of them open. */
public final class Scope {
    private final Activity activity;
    private final Resource pipeline;
    private final Set<TableHandle> handles = new HashSet<>();
    private final Set<Stage> stages = new HashSet<>();
    private final List<Resource> held = new ArrayList<>();
    private final CompletableFuture<Void> swept = new CompletableFuture<>();
    private boolean ending;
    private boolean sweeping;

    /** A running operator. */
    public interface Stage {
        /** Asks it to stop and then {@link #leave}. It must not block. */
        void abandon();
    }

    /** The scope of a terminal. Its pipeline counts as running until it has been swept. */
    public Scope() {
        activity = new Activity();
        pipeline = activity.trace().hold();
    }

    /** A scope inside a pipeline, which can end before the pipeline does. */
    public Scope(Activity activity) {
        this.activity = activity;
        pipeline = () -> {};
    }

    public Activity activity() {
        return activity;
    }

    /** Has the handle closed when the pipeline ends, or now if it has ended. */
    public void track(TableHandle handle) {
        handle.moveTo(this);
        synchronized (this) {
            if (!ending) {
                if (handle.isOpen()) {
                    handles.add(handle);
                }
                return;
            }
        }
        handle.close();
    }

    /** Has the resource closed when all stages have left, or now if they have. */
    public void hold(Resource resource) {
        synchronized (this) {
            if (!sweeping) {
                held.add(resource);
                return;
            }
        }
        resource.close();
    }

    synchronized void forget(TableHandle handle) {
        handles.remove(handle);
    }

    public void join(Stage stage) {
        synchronized (this) {
            stages.add(stage);
            if (!ending) {
                return;
            }
        }
        stage.abandon();
    }

    public void leave(Stage stage) {
        synchronized (this) {
            stages.remove(stage);
        }
        sweepIfQuiet();
    }

    /** Stops the stages. The result completes, on a thread that may block, when they have left and all is closed. */
    public CompletableFuture<Void> end() {
        List<Stage> running;
        synchronized (this) {
            ending = true;
            running = List.copyOf(stages);
        }
        running.forEach(Stage::abandon);
        sweepIfQuiet();
        return swept;
    }

    /** As {@link #end()}, for a terminal that knows how its pipeline ended. */
    public CompletableFuture<Void> end(Outcome outcome) {
        activity.trace().terminalEnded(outcome);
        return end();
    }

    private void sweepIfQuiet() {
        List<Resource> left = new ArrayList<>();
        synchronized (this) {
            if (!ending || !stages.isEmpty() || sweeping) {
                return;
            }
            sweeping = true;
            left.addAll(handles);
            left.addAll(held);
        }
        Threads.signals().schedule(() -> {
            try {
                try (pipeline) {
                    Owned.closeAll(left);
                }
                swept.complete(null);
            } catch (RuntimeException e) {
                swept.completeExceptionally(e);
            }
        });
    }
}
