package dev.reactorgpu.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.io.CommitTrigger;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

class GracefulShutdownTest {
    record Item(long n) {}

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(GpuAutoConfiguration.class))
            .withPropertyValues("reactor-gpu.backend=cpu");

    @TempDir
    Path folder;

    @Test
    void aRunningPipelineFinishes() {
        runner.run(context -> {
            GpuContext gpu = context.getBean(GpuContext.class);
            GracefulShutdown shutdown = context.getBean(GracefulShutdown.class);
            Sinks.Empty<Void> gate = Sinks.empty();
            CompletableFuture<WriteResult> result =
                    write(gpu, gate.asMono().thenMany(tables(gpu).take(2)));

            CompletableFuture<Void> closed = CompletableFuture.runAsync(context::close);
            Rig.await("the application is stopping", () -> !shutdown.isRunning());
            gate.tryEmitEmpty().orThrow();

            assertThat(result.get().rowCount()).isEqualTo(3);
            closed.get();
            Rig.await("the context is freed", Internals.engine(gpu)::isFreed);
        });
    }

    @Test
    @Timeout(60)
    void anOpenCacheDelaysNothingButAQueryOverItFinishes() {
        runner.withPropertyValues("reactor-gpu.shutdown-grace=1h").run(context -> {
            GpuContext gpu = context.getBean(GpuContext.class);
            GracefulShutdown shutdown = context.getBean(GracefulShutdown.class);
            FrameCache cache = Frame.from(tables(gpu).take(3)).cache(gpu, "items");
            cache.refresh().block();
            Sinks.Empty<Void> gate = Sinks.empty();
            CompletableFuture<WriteResult> result =
                    write(gpu, gate.asMono().thenMany(cache.frame().toFlux(gpu)));

            CompletableFuture<Void> stopped = shutdownOf(shutdown);
            assertThat(stopped).isNotDone();
            gate.tryEmitEmpty().orThrow();

            assertThat(result.get().rowCount()).isEqualTo(4);
            stopped.get();
            assertThat(gpu.caches()).hasSize(1);
            context.close();
            Rig.await("the context is freed", Internals.engine(gpu)::isFreed);
        });
    }

    private static CompletableFuture<Void> shutdownOf(GracefulShutdown shutdown) {
        CompletableFuture<Void> stopped = new CompletableFuture<>();
        shutdown.stop(() -> stopped.complete(null));
        return stopped;
    }

    @Test
    void aPipelineThatOutlastsTheGracePeriodFailsAndLeavesNothing() {
        runner.withPropertyValues("reactor-gpu.shutdown-grace=50ms").run(context -> {
            GpuContext gpu = context.getBean(GpuContext.class);
            CompletableFuture<WriteResult> result = write(gpu, tables(gpu));

            // Stopping destroys no bean, so only the end of the grace period can close the context.
            context.stop();

            assertThatThrownBy(result::get).hasMessageContaining("The GpuContext is closed");
            Rig.await("the context is freed", Internals.engine(gpu)::isFreed);
            try (Stream<Path> files = Files.walk(folder)) {
                assertThat(files.filter(Files::isRegularFile)).isEmpty();
            }
        });
    }

    @Test
    void aRollingWriteCommitsWhatItHasAndCompletes() {
        runner.withPropertyValues("reactor-gpu.shutdown-grace=1h").run(context -> {
            GpuContext gpu = context.getBean(GpuContext.class);
            CompletableFuture<Void> taken = new CompletableFuture<>();
            Flux<GpuTable> live = Flux.concat(List.of(
                            tables(gpu).take(1), Flux.<GpuTable>never().doOnSubscribe(rest -> taken.complete(null))))
                    .transform(GpuFlux.endless());
            CompletableFuture<List<WriteResult>> results = ParquetSink.to(folder.resolve("out"))
                    .writeRolling(live, CommitTrigger.every(Duration.ofDays(1)))
                    .collectList()
                    .toFuture();
            taken.get();

            context.close();

            assertThat(results.get()).extracting(WriteResult::rowCount).containsExactly(1L);
            assertThat(folder.resolve("out/.reactor-gpu")).doesNotExist();
            Rig.await("the context is freed", Internals.engine(gpu)::isFreed);
        });
    }

    @Test
    void rollingWritesGoOnAgainWhenAStoppedApplicationStarts() {
        runner.run(context -> {
            GpuContext gpu = context.getBean(GpuContext.class);
            context.stop();
            context.start();
            Flux<WriteResult> results = ParquetSink.to(folder)
                    .writeRolling(
                            tables(gpu).take(20),
                            CommitTrigger.every(Duration.ofDays(1)).orRows(1));
            assertThat(results.count().block()).isEqualTo(20);
        });
    }

    private static Flux<GpuTable> tables(GpuContext gpu) {
        return Flux.range(0, 1_000_000)
                .publishOn(Schedulers.boundedElastic())
                .hide()
                .map(n -> gpu.fromRecords(Item.class, List.of(new Item(n))));
    }

    private CompletableFuture<WriteResult> write(GpuContext gpu, Flux<GpuTable> rest) {
        GpuTable first = gpu.fromRecords(Item.class, List.of(new Item(-1)));
        return ParquetSink.to(folder.resolve("out"))
                .write(rest.startWith(first))
                .toFuture();
    }
}
