package dev.reactorgpu.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import reactor.core.publisher.Flux;

@Timeout(60)
class GpuExtensionTest {
    /** Keeps what the samples leave open from the garbage collector. */
    private static final List<AutoCloseable> LEFT = new ArrayList<>();

    private static final List<GpuContext> SEEN = new ArrayList<>();

    record Item(long id) {}

    static class Samples {
        @RegisterExtension
        static final GpuExtension GPU = new GpuExtension(
                builder -> builder.backend(BackendKind.CPU).deviceMemory(1 << 20), Duration.ofMillis(300));

        Samples(GpuContext gpu) {
            SEEN.add(gpu);
        }

        @Test
        void clean(GpuContext gpu) {
            SEEN.add(gpu);
            gpu.fromRecords(Item.class, List.of(new Item(1))).close();
        }

        @Test
        void table(GpuContext gpu) {
            LEFT.add(gpu.fromRecords(Item.class, List.of(new Item(1))));
        }

        @Test
        void stream(GpuContext gpu) {
            LEFT.add(gpu.borrowStream());
        }

        @Test
        void pipeline(GpuContext gpu) {
            ArrowFunction same = (input, step) -> input;
            CompletableFuture<Void> arrived = new CompletableFuture<>();
            LEFT.add(TestTables.tables(gpu, new Item(1))
                    .concatWith(Flux.never())
                    .transform(GpuFlux.map(() -> same))
                    .as(GpuFlux.rows())
                    .doOnNext(row -> arrived.complete(null))
                    .subscribe()::dispose);
            arrived.join();
        }

        @Test
        void collected(GpuContext gpu) throws InterruptedException {
            assertThat(gpu.fromRecords(Item.class, List.of(new Item(1))).rowCount())
                    .isOne();
            while (gpu.stats().leakedHandles() == 0) {
                System.gc();
                Thread.sleep(1);
            }
        }
    }

    private static TestExecutionResult run(String test) {
        return EngineTestKit.engine("junit-jupiter")
                .selectors(selectMethod(Samples.class, test, GpuContext.class))
                .execute()
                .testEvents()
                .finished()
                .list()
                .get(0)
                .getRequiredPayload(TestExecutionResult.class);
    }

    @AfterEach
    void closeWhatWasLeft() throws Exception {
        for (AutoCloseable left : LEFT) {
            left.close();
        }
        LEFT.clear();
        SEEN.clear();
    }

    @Test
    void aTestSharesOneContextWithItsConstructorAndItIsClosedAfterwards() {
        assertThat(run("clean"))
                .extracting(TestExecutionResult::getStatus)
                .isEqualTo(TestExecutionResult.Status.SUCCESSFUL);
        assertThat(SEEN).hasSize(2).containsOnly(SEEN.get(0));
        assertThat(SEEN.get(0).stats().deviceBudget()).isEqualTo(1 << 20);
        assertThat(SEEN.get(0).isUsable()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "table, from fromRecords at GpuExtensionTest.java",
        "stream, borrowed stream is still open",
        "pipeline, pipeline of map at GpuExtensionTest.java",
        "collected, garbage collector found open: 1"
    })
    void aLeakFailsTheTestAndIsNamed(String test, String message) {
        TestExecutionResult result = run(test);
        assertThat(result.getStatus()).isEqualTo(TestExecutionResult.Status.FAILED);
        assertThat(result.getThrowable().orElseThrow())
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining(message);
    }
}
