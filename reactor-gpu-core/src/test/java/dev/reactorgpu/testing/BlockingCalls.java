package dev.reactorgpu.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** Records what BlockHound sees. Throwing instead would only fail a request, which some tests expect. */
public final class BlockingCalls {
    private static final Queue<Throwable> SEEN = new ConcurrentLinkedQueue<>();

    private BlockingCalls() {}

    public static void watch() {
        // BlockHound would take the idle wait of a thread that is older than itself for a blocking call.
        Schedulers.shutdownNow();
        BlockHound.install(builder -> builder
                // Cancelling a timer takes the same short lock as setting one, which Reactor allows.
                .allowBlockingCallsInside("java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue", "remove")
                .blockingMethodCallback(method -> SEEN.add(new Exception(method.toString()))));
        Mono.fromRunnable(() -> LockSupport.parkNanos(1))
                .subscribeOn(Schedulers.parallel())
                .block();
        assertThat(take()).as("BlockHound notices a wait").isNotEmpty();
    }

    /** Returns the stack of each call since the last time. */
    public static List<String> take() {
        return Stream.generate(SEEN::poll)
                .takeWhile(Objects::nonNull)
                .map(call -> call.getMessage() + " at " + Arrays.toString(call.getStackTrace()))
                .toList();
    }
}
