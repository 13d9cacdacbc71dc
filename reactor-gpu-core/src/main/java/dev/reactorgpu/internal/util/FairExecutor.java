package dev.reactorgpu.internal.util;

import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Shares a number of threads between owners whose jobs may block.
 *
 * <p>One owner's jobs start in order. A thread that comes free goes to the owner with the fewest running. An owner with
 * none running does not wait for that, but gets one of as many threads again, so another's backlog cannot hold it up.
 */
public final class FairExecutor implements Executor {
    private static final Logger LOG = LoggerFactory.getLogger(FairExecutor.class);
    private static final ThreadLocal<@Nullable Object> CURRENT_OWNER = new ThreadLocal<>();

    private final int limit;
    private final Executor threads;
    private final Map<Object, Lane> lanes = new HashMap<>();
    /** The lanes that have queued jobs, in the order of their turns. */
    private final Set<Lane> waiting = new LinkedHashSet<>();

    private int running;

    private static final class Lane {
        final Object owner;
        final Queue<Runnable> jobs = new ArrayDeque<>();
        int running;

        Lane(Object owner) {
            this.owner = owner;
        }
    }

    private record Turn(Lane lane, Runnable job) {}

    /** {@code threads} must start each job at once. */
    FairExecutor(int limit, Executor threads) {
        this.limit = limit;
        this.threads = threads;
    }

    /** Queues a job for the owner of the job that calls this. Callers on other threads count as one owner. */
    @Override
    public void execute(Runnable job) {
        Object owner = CURRENT_OWNER.get();
        execute(owner != null ? owner : this, job);
    }

    public void execute(Object owner, Runnable job) {
        Turn first = enqueue(owner, job);
        if (first != null) {
            start(first);
        }
    }

    private void start(Turn first) {
        threads.execute(() -> {
            for (Turn turn = first; turn != null; turn = finish(turn.lane())) {
                run(turn);
            }
        });
    }

    private void run(Turn turn) {
        CURRENT_OWNER.set(turn.lane().owner);
        try {
            turn.job().run();
        } catch (Throwable e) {
            LOG.error("A job on an I/O thread failed.", e);
        } finally {
            CURRENT_OWNER.remove();
            // An interrupt that one job left behind would close the next one's file.
            var unused = Thread.interrupted();
        }
    }

    private synchronized @Nullable Turn enqueue(Object owner, Runnable job) {
        Lane lane = lanes.computeIfAbsent(owner, Lane::new);
        lane.jobs.add(job);
        waiting.add(lane);
        return next();
    }

    private synchronized @Nullable Turn finish(Lane lane) {
        running--;
        if (--lane.running == 0 && lane.jobs.isEmpty()) {
            lanes.remove(lane.owner);
        }
        return next();
    }

    private @Nullable Turn next() {
        Lane lane = null;
        for (Lane other : waiting) {
            lane = lane == null || other.running < lane.running ? other : lane;
        }
        if (lane == null || running >= (lane.running == 0 ? 2 * limit : limit)) {
            return null;
        }
        running++;
        lane.running++;
        Turn turn = new Turn(lane, lane.jobs.remove());
        waiting.remove(lane);
        if (!lane.jobs.isEmpty()) {
            waiting.add(lane);
        }
        return turn;
    }
}
