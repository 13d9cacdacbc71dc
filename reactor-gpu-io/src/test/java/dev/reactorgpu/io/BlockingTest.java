package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.io.internal.storage.LocalStorage;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.testing.Interceptor;
import dev.reactorgpu.testing.Jvm;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.junit.jupiter.api.io.TempDir;
import reactor.blockhound.BlockHound;
import reactor.blockhound.BlockingMethod;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** BlockHound needs JVM options and cannot be removed again, so it gets a JVM of its own. */
class BlockingTest {
    @OnBothBackends
    void nothingBlocksOnReactorsThreads(BackendKind kind, @TempDir Path folder) throws Exception {
        if (kind == BackendKind.GPU) {
            Rig.assumeGpu();
        }
        ProcessBuilder jvm = Jvm.command(BlockingTest.class, kind.name(), folder.toString());
        jvm.command()
                .addAll(
                        1,
                        List.of(
                                "-XX:+AllowRedefinitionToAddDeleteMethods",
                                "-XX:+EnableDynamicAgentLoading",
                                "-Djdk.attach.allowAttachSelf"));
        Jvm.assertSucceeds(jvm);
    }

    /** BlockHound knows neither file channels nor CUDA, so those calls are watched here. */
    private static <T> T watched(Class<T> type, T real, Queue<Throwable> blocked) {
        return Interceptor.wrap(type, real, method -> {
            if (Schedulers.isInNonBlockingThread()) {
                blocked.add(new Exception(method));
            }
        });
    }

    public static void main(String[] arguments) {
        Queue<Throwable> blocked = new ConcurrentLinkedQueue<>();
        BlockHound.install(builder -> builder.blockingMethodCallback(
                (BlockingMethod method) -> blocked.add(new Exception(method.toString()))));
        Path folder = Path.of(arguments[1]);
        Scheduler parallel = Schedulers.parallel();
        Mono.fromRunnable(() -> LockSupport.parkNanos(1_000_000))
                .subscribeOn(parallel)
                .block();
        assertThat(blocked).as("BlockHound notices a wait").isNotEmpty();
        blocked.clear();
        Function<String, Storage> storages = location -> watched(Storage.class, new LocalStorage(), blocked);

        try (Rig rig = Rig.open(
                BackendKind.valueOf(arguments[0]),
                builder -> builder.deviceMemory(1 << 20).hostMemory(1 << 20),
                real -> watched(Backend.class, real, blocked))) {
            ParquetSource source = ParquetSource.of(Datasets.numbers(rig, folder.resolve("in"), 40, 5000))
                    .storages(storages);
            Flux<GpuTable> tables = source.read(rig.gpu)
                    .subscribeOn(parallel)
                    .publishOn(parallel)
                    .transform(GpuFlux.map(
                            () -> Numbers.IDENTITY, MapOptions.defaults().retryable()))
                    .publishOn(parallel);
            ParquetSink sink = ParquetSink.to(folder.resolve("out"))
                    .mode(WriteMode.OVERWRITE)
                    .storages(storages);
            assertThat(sink.write(tables).subscribeOn(parallel).block().rowCount())
                    .isEqualTo(200_000);
            assertThat(tables.subscribeWith(sink.subscriber()).result().block().rowCount())
                    .isEqualTo(200_000);
            assertThat(sink.write(tables.filter(table -> false).take(3))
                            .subscribeOn(parallel)
                            .block()
                            .rowCount())
                    .isZero();
            assertThat(tables.as(GpuFlux.use(
                                    flux -> flux.doOnNext(GpuTable::close).take(5)))
                            .subscribeOn(parallel)
                            .count()
                            .block())
                    .isEqualTo(5);
            assertThat(sink.write(tables.concatWith(Flux.never()))
                            .timeout(Duration.ofMillis(30))
                            .onErrorComplete()
                            .block())
                    .isNull();
            ParquetSink rolling = sink.mode(WriteMode.APPEND);
            CommitTrigger often = CommitTrigger.every(Duration.ofMillis(2));
            assertThat(rolling.position()
                            .flatMapMany(from -> rolling.writeRolling(tables, often))
                            .subscribeOn(parallel)
                            .reduce(0L, (rows, result) -> rows + result.rowCount())
                            .block())
                    .isEqualTo(200_000);
            rolling.writeRolling(tables.repeat(), often.until(Mono.delay(Duration.ofMillis(100))))
                    .blockLast();
            rolling.writeRolling(tables.repeat(), often)
                    .take(Duration.ofMillis(100))
                    .blockLast();
            assertThat(source.schema().subscribeOn(parallel).block()).isEqualTo(Numbers.SCHEMA);
        }
        blocked.forEach(Throwable::printStackTrace);
        assertThat(blocked).isEmpty();
    }
}
