package dev.reactorgpu.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.testing.Rig;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MemorySemaphoreTest {
    private final List<String> granted = new ArrayList<>();
    private final Map<String, Reservation> grants = new HashMap<>();

    private Reservation ask(MemorySemaphore semaphore, String name, Activity pipeline, int depth, long bytes) {
        Request request = new Request(pipeline, depth, bytes, List.of(), name.startsWith("source"), false);
        return semaphore.acquire(request, grant -> {
            granted.add(name);
            grants.put(name, grant);
        });
    }

    private void finishAll() {
        for (int i = 0; i < granted.size(); i++) {
            Reservation grant = grants.get(granted.get(i));
            grant.close();
            grant.request.pipeline().exit();
        }
    }

    @Test
    void pipelinesTakeTurnsAndDownstreamStepsGoFirst() {
        MemorySemaphore semaphore = new MemorySemaphore(100, 1);
        Activity a = new Activity();
        Activity b = new Activity();
        ask(semaphore, "running", a, 0, 1);
        ask(semaphore, "source of a", a, 2, 1);
        ask(semaphore, "a upstream", a, 1, 1);
        ask(semaphore, "a downstream", a, 0, 1);
        ask(semaphore, "b", b, 5, 1);
        finishAll();
        assertThat(granted).containsExactly("running", "a downstream", "b", "a upstream", "source of a");
        assertThat(semaphore.used()).isZero();
    }

    @Test
    void smallRequestsDoNotOvertakeALargeOneWhoseTurnItIs() {
        MemorySemaphore semaphore = new MemorySemaphore(100, 4);
        ask(semaphore, "running", new Activity(), 0, 50);
        Reservation large = ask(semaphore, "large", new Activity(), 0, 500);
        ask(semaphore, "small", new Activity(), 0, 1);
        assertThat(granted).containsExactly("running");
        assertThat(large.cancel()).isTrue();
        assertThat(granted).containsExactly("running", "small");
    }

    @Test
    void aLargeRequestIsPassedOnlyWhileItsOwnPipelineRuns() {
        MemorySemaphore semaphore = new MemorySemaphore(100, 4);
        Activity batch = new Activity();
        Reservation running = ask(semaphore, "running", batch, 0, 50);
        ask(semaphore, "large", batch, 0, 500);
        Reservation early = ask(semaphore, "early", new Activity(), 0, 1);
        running.close();
        ask(semaphore, "late", new Activity(), 0, 1);
        assertThat(granted).containsExactly("running", "early");
        early.close();
        assertThat(granted).containsExactly("running", "early", "large");
    }

    @Test
    void onlyASmallPipelinesSourceMayGoBeyondThreeQuarters() {
        MemorySemaphore semaphore = new MemorySemaphore(100, 8);
        ask(semaphore, "running", new Activity(), 0, 80);
        Activity pipeline = new Activity();
        ask(semaphore, "source 1", pipeline, 1, 2);
        ask(semaphore, "source 2", pipeline, 1, 2);
        assertThat(granted).containsExactly("running", "source 1");
    }

    @Test
    void aSourceLeavesAQuarterOfTheBudgetToOtherSteps() {
        MemorySemaphore semaphore = new MemorySemaphore(100, 4);
        Activity pipeline = new Activity();
        ask(semaphore, "source 1", pipeline, 1, 60);
        ask(semaphore, "source 2", pipeline, 1, 30);
        ask(semaphore, "step", pipeline, 0, 30);
        assertThat(granted).containsExactly("source 1", "step");
        finishAll();
        assertThat(granted).endsWith("source 2");
    }

    @Test
    void requestsThatWaitedBehindAFailedAllocationAreGrantedAfterIt() throws InterruptedException {
        MemorySemaphore semaphore = new MemorySemaphore(100, 4);
        Reservation first = ask(semaphore, "first", new Activity(), 0, 1);
        ask(semaphore, "second", new Activity(), 0, 1);
        Thread outsider = new Thread(() -> semaphore.reclaim(1));
        outsider.start();
        Rig.await("the allocation waits", () -> outsider.getState() == Thread.State.TIMED_WAITING);
        ask(semaphore, "later", new Activity(), 0, 1);
        assertThat(granted).doesNotContain("later");
        synchronized (semaphore) {
            // The lock keeps the outsider waiting until the release's own dispatch is over.
            first.close();
        }
        outsider.join();
        assertThat(granted).endsWith("later");
    }
}
