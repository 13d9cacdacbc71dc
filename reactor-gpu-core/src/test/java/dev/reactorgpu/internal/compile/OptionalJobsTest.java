package dev.reactorgpu.internal.compile;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.testing.Rig;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class OptionalJobsTest {
    private final List<String> events = new CopyOnWriteArrayList<>();

    @Test
    void aJobThatHasNotBegunAtTheCloseNeverRuns() {
        List<Runnable> queue = new ArrayList<>();
        try (OptionalJobs jobs = new OptionalJobs(queue::add)) {
            jobs.start(() -> events.add("early"));
            jobs.start(() -> events.add("late"));
            queue.get(0).run();
        }
        queue.get(1).run();
        assertThat(events).containsExactly("early");
    }

    @Test
    void aFailureReachesNobody() {
        try (OptionalJobs jobs = new OptionalJobs(Runnable::run)) {
            jobs.start(() -> {
                throw new OutOfMemoryError("Could not allocate native memory");
            });
            jobs.start(() -> events.add("next"));
        }
        assertThat(events).containsExactly("next");
    }

    @Test
    void closingWaitsForARunningJob() throws InterruptedException {
        CompletableFuture<Boolean> mayEnd = new CompletableFuture<>();
        OptionalJobs jobs = new OptionalJobs(job -> new Thread(job).start());
        jobs.start(() -> {
            events.add("begun");
            mayEnd.join();
            events.add("ended");
        });
        Rig.await("the job runs", () -> !events.isEmpty());
        Thread closer = new Thread(() -> {
            jobs.close();
            events.add("closed");
        });
        closer.start();
        Rig.await("the closer waits", () -> closer.getState() == Thread.State.WAITING);
        mayEnd.complete(true);
        closer.join();
        assertThat(events).containsExactly("begun", "ended", "closed");
    }
}
