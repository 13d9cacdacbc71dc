package dev.reactorgpu.internal.util;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The test starts each thread by hand, and a thread runs jobs until it gets no more. */
class FairExecutorTest {
    private final List<Runnable> threads = new ArrayList<>();
    private final List<String> ran = new ArrayList<>();
    private final FairExecutor executor = new FairExecutor(2, threads::add);

    private void submit(String owner, int jobs) {
        for (int i = 0; i < jobs; i++) {
            String name = owner + i;
            executor.execute(owner, () -> ran.add(name));
        }
    }

    @Test
    void oneOwnerGetsTheLimitAndKeepsItsOrder() {
        submit("a", 5);
        assertThat(threads).hasSize(2);
        threads.get(0).run();
        assertThat(ran).containsExactly("a0", "a2", "a3", "a4");
    }

    @Test
    void newcomersGetAThreadEachUpToTwiceTheLimitAndThenTakeTurns() {
        submit("a", 5);
        submit("b", 1);
        submit("c", 2);
        submit("d", 2);
        assertThat(threads).hasSize(4);
        threads.get(3).run();
        assertThat(ran).containsExactly("c0", "c1", "d0", "d1");
        threads.subList(0, 3).forEach(Runnable::run);
        assertThat(ran).hasSize(10).doesNotHaveDuplicates();
    }

    @Test
    void whatAJobQueuesBelongsToItsOwner() {
        executor.execute("a", () -> executor.execute(() -> ran.add("helper")));
        submit("a", 2);
        threads.get(0).run();
        assertThat(threads).hasSize(2);
        assertThat(ran).containsExactly("a1", "helper");
    }

    @Test
    void aJobThatFailsOrInterruptsDoesNotHarmTheNext() {
        executor.execute("a", () -> {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("on purpose");
        });
        submit("a", 1);
        executor.execute("a", () -> ran.add("interrupted: " + Thread.interrupted()));
        threads.get(0).run();
        assertThat(ran).containsExactly("interrupted: false");
    }
}
