package dev.reactorgpu.internal.util;

import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** The threads that all contexts share. They are daemons, and end when they have been idle for a while. */
public final class Threads {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final int IO_THREADS = Math.max(16, 3 * CORES);

    /** Plans and expressions are walked by recursion, and the deepest that are allowed must fit. Only the part in use takes memory. */
    private static final long STACK_BYTES = 16 * Sizes.MIB;

    private static final Scheduler SIGNALS = newSignals();
    private static final FairExecutor IO = new FairExecutor(
            IO_THREADS,
            new ThreadPoolExecutor(
                    0, Integer.MAX_VALUE, 30, TimeUnit.SECONDS, new SynchronousQueue<>(), daemons("reactor-gpu-io")));

    private Threads() {}

    /** It avoids Reactor's global factory, which a test with virtual time may have replaced when this class is loaded. */
    private static Scheduler newSignals() {
        Scheduler signals = new Schedulers.Factory() {}.newBoundedElastic(
                Integer.MAX_VALUE, Integer.MAX_VALUE, daemons("reactor-gpu-signal"), 30);
        signals.init();
        return signals;
    }

    public static int cores() {
        return CORES;
    }

    /** Where stages deliver signals. Each task gets a thread at once, so a consumer that blocks delays only itself. */
    public static Scheduler signals() {
        return SIGNALS;
    }

    /** Where files are read and written, and where the host decodes and encodes them. */
    public static FairExecutor io() {
        return IO;
    }

    /** Runs the action here, or on a signal thread if this thread must not block. */
    public static void whereBlockingIsAllowed(Runnable action) {
        if (Schedulers.isInNonBlockingThread()) {
            SIGNALS.schedule(action);
        } else {
            action.run();
        }
    }

    public static void requireBlockingAllowed(String method) {
        if (Schedulers.isInNonBlockingThread()) {
            throw new IllegalStateException(method + " blocks, which thread "
                    + Thread.currentThread().getName() + " forbids. Use publishOn(Schedulers.boundedElastic()).");
        }
    }

    /** Whether the shutdown hooks have been started. */
    public static boolean isJvmExiting() {
        try {
            // A running thread is a hook only during the exit, so this removes nothing.
            Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
            return false;
        } catch (IllegalStateException exiting) {
            return true;
        }
    }

    public static ThreadFactory daemons(String name) {
        AtomicInteger count = new AtomicInteger();
        return task -> {
            Thread thread = new Thread(null, task, name + "-" + count.getAndIncrement(), STACK_BYTES);
            thread.setDaemon(true);
            return thread;
        };
    }
}
