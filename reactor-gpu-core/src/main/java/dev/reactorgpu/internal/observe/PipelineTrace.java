package dev.reactorgpu.internal.observe;

import dev.reactorgpu.internal.util.Resource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import reactor.util.context.ContextView;

/**
 * The course of one pipeline. It begins when one of its stages first meets a context, and ends when all of its stages and
 * its terminal have. Thread-safe.
 */
public final class PipelineTrace {
    private static final AtomicLong IDS = new AtomicLong();

    private final long id = IDS.incrementAndGet();
    private final long startNanos = System.nanoTime();
    private final List<String> stages = new ArrayList<>();
    private volatile @Nullable Monitor monitor;
    private volatile String source = "";
    private @Nullable Runnable ending;
    private @Nullable Outcome ofTerminal;
    private @Nullable Outcome ofLastStage;
    private int holds;

    /** How a pipeline or a stage ended. */
    public record Outcome(boolean cancelled, @Nullable Throwable error) {
        public static final Outcome SUCCESS = new Outcome(false, null);
        public static final Outcome CANCELLED = new Outcome(true, null);

        public static Outcome failure(Throwable error) {
            return new Outcome(false, error);
        }
    }

    public long id() {
        return id;
    }

    public Duration age() {
        return Duration.ofNanos(System.nanoTime() - startNanos);
    }

    /** The name of the first stage that did any work. */
    public String source() {
        return source;
    }

    /** The names of the stages that have not ended, from the pipeline's end towards its sources. */
    public synchronized List<String> stages() {
        return stages.stream().distinct().toList();
    }

    /** The terminal's word, or that of the last stage if no terminal says. */
    public synchronized Outcome outcome() {
        return ofTerminal != null ? ofTerminal : ofLastStage != null ? ofLastStage : Outcome.CANCELLED;
    }

    public synchronized void terminalEnded(Outcome outcome) {
        ofTerminal = outcome;
    }

    public synchronized void lastStageEnded(Outcome outcome) {
        ofLastStage = outcome;
    }

    /** Keeps the pipeline from ending until the result is closed, once, on a thread that may block. */
    public synchronized Resource hold() {
        holds++;
        return this::release;
    }

    /** A {@link #hold} that lists a stage. */
    public synchronized Resource stage(String name) {
        stages.add(name);
        holds++;
        return () -> {
            synchronized (this) {
                stages.remove(name);
            }
            release();
        };
    }

    /** Makes the pipeline known to its context. Only a stage that holds it may call this, and only the first call counts. */
    public void begin(Monitor of, String stage, ContextView subscriber) {
        if (monitor != null) {
            return;
        }
        synchronized (this) {
            if (monitor != null) {
                return;
            }
            source = stage;
            monitor = of;
        }
        Runnable end = of.began(this, subscriber);
        synchronized (this) {
            ending = end;
        }
    }

    @Nullable
    Monitor monitor() {
        return monitor;
    }

    private void release() {
        Runnable end;
        synchronized (this) {
            if (--holds > 0 || ending == null) {
                return;
            }
            end = ending;
            ending = null;
        }
        end.run();
    }
}
