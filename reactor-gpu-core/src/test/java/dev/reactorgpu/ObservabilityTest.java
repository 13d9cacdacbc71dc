package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.memory.Holdings;
import dev.reactorgpu.internal.observe.PipelineTrace;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.micrometer.GpuMetrics;
import dev.reactorgpu.micrometer.GpuObservations;
import dev.reactorgpu.testing.Interceptor;
import dev.reactorgpu.testing.Jvm;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.io.File;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

class ObservabilityTest {
    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final BlockingQueue<Observation.Context> stopped = new LinkedBlockingQueue<>();

    private static ObservationRegistry observe(Rig rig, Consumer<Observation.Context> onStop) {
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new ObservationHandler<>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStop(Observation.Context context) {
                onStop.accept(context);
            }
        });
        new GpuObservations(rig.gpu).bindTo(registry);
        return registry;
    }

    private static String outcomeOf(Observation.Context observed) {
        return observed.getLowCardinalityKeyValue("outcome").getValue();
    }

    private static Flux<GpuTable> through(Flux<GpuTable> tables, String name, ArrowFunction function) {
        return tables.transform(
                GpuFlux.map(() -> function, MapOptions.defaults().named(name)));
    }

    @Test
    void metersShowWaitersAndTheTimeThatStepsWaitedAndRan() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU, builder -> builder.streams(1))) {
            new GpuMetrics(rig.gpu).bindTo(meters);
            new GpuMetrics(rig.gpu).bindTo(meters);
            Gate gate = new Gate();
            CompletableFuture<Long> job = gate.pipeline(rig, 3).toFuture();
            gate.awaitArrivals(1);
            Rig.await(
                    "two steps wait",
                    () -> meters.get("reactor.gpu.steps.waiting").gauge().value() == 2);
            long from = System.nanoTime();
            assertThat(meters.get("reactor.gpu.pipelines.running").gauge().value())
                    .isOne();
            double held = (double) (System.nanoTime() - from);
            gate.open();
            job.get();

            Timer waited = meters.get("reactor.gpu.wait").tag("on", "stream").timer();
            Timer ran = meters.get("reactor.gpu.operator")
                    .tags("operator", "gate", "on", "stream")
                    .timer();
            assertThat(List.of(waited.count(), ran.count())).containsOnly(3L);
            assertThat(waited.totalTime(TimeUnit.NANOSECONDS)).isGreaterThan(2 * held);
            assertThat(ran.totalTime(TimeUnit.NANOSECONDS)).isGreaterThan(held);
            assertThat(meters.get("reactor.gpu.pipelines.running").gauge().value())
                    .isZero();
        }
    }

    @Test
    void operatorTagsAreBoundedWhateverUsersCallTheirSteps() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            new GpuMetrics(rig.gpu).bindTo(meters);
            for (int i = 0; i < 100; i++) {
                String word = "step" + (char) ('a' + i / 26) + (char) ('a' + i % 26);
                rig.rows(through(Flux.just(Numbers.table(rig, 0, 1)), word + " for user " + i, Numbers.IDENTITY));
            }
            assertThat(meters.get("reactor.gpu.operator").timers()).hasSize(65);
            assertThat(meters.get("reactor.gpu.operator")
                            .tag("operator", "stepaa")
                            .timer()
                            .count())
                    .isOne();
            assertThat(meters.get("reactor.gpu.operator")
                            .tag("operator", "other")
                            .timer()
                            .count())
                    .isEqualTo(36);
        }
    }

    @OnBothBackends
    void aPipelineIsOneObservationUnderTheSubscribers(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            Observation request = Observation.start("request", observe(rig, stopped::add));
            through(Numbers.tables(rig, 5, 10), "second", Numbers.IDENTITY)
                    .as(GpuFlux.rows())
                    .contextWrite(Context.of("micrometer.observation", request))
                    .blockLast();
            assertThat(stopped).singleElement().satisfies(observed -> {
                assertThat(observed.getName()).isEqualTo("reactor.gpu.pipeline");
                assertThat(observed.getParentObservation()).isSameAs(request);
                assertThat(observed.getHighCardinalityKeyValue("source").getValue())
                        .isEqualTo("numbers");
                assertThat(outcomeOf(observed)).isEqualTo("success");
            });
        }
    }

    @Test
    void anObservationSaysHowItsPipelineEndedWithOrWithoutATerminal() throws InterruptedException {
        RuntimeException mine = new IllegalStateException("mine");
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            observe(rig, stopped::add);
            Flux<GpuTable> failing = through(Numbers.tables(rig, 5, 10), "failing", (input, step) -> {
                throw mine;
            });
            assertThatThrownBy(() -> rig.rows(failing)).isSameAs(mine);
            assertThat(stopped.take().getError()).isSameAs(mine);
            rig.rows(failing.onErrorComplete());
            assertThat(outcomeOf(stopped.take())).isEqualTo("success");
            Numbers.tables(rig, 1000, 10).as(GpuFlux.rows()).blockFirst();
            assertThat(outcomeOf(stopped.take())).isEqualTo("cancelled");

            assertThatThrownBy(failing::blockLast).isSameAs(mine);
            assertThat(outcomeOf(stopped.take())).isEqualTo("error");
            Numbers.tables(rig, 2, 10).doOnNext(GpuTable::close).blockLast();
            assertThat(outcomeOf(stopped.take())).isEqualTo("success");
            assertThat(stopped).isEmpty();
        }
    }

    @Test
    void aHandlerThatFailsHarmsNoPipeline() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            observe(rig, context -> {
                throw new IllegalStateException("on purpose");
            });
            assertThat(Numbers.read(rig, Numbers.tables(rig, 2, 10))).isEqualTo(Numbers.upTo(20));
        }
    }

    @Test
    void eachPipelineIsChargedWithItsOwnTablesAndSteps() throws Exception {
        long bytes = 16_384L * Long.BYTES;
        try (Rig rig = Rig.open(
                BackendKind.CPU, builder -> builder.deviceMemory(8 * bytes).streams(1))) {
            Engine engine = Internals.engine(rig.gpu);
            CompletableFuture<Void> full = new CompletableFuture<>();
            Disposable hoarder = Numbers.tables(rig, 20, 16_384)
                    .as(GpuFlux.use(tables -> tables.collectList()
                            .doOnNext(all -> full.complete(null))
                            .then(Mono.never())))
                    .subscribe();
            full.get();
            Gate gate = new Gate();
            CompletableFuture<Long> job = gate.pipeline(rig, 3).toFuture();
            gate.awaitArrivals(1);
            Rig.await("two steps wait", () -> engine.semaphore().waiters() == 2);

            List<PipelineTrace> running = engine.monitor().running();
            List<Holdings> held =
                    running.stream().map(engine.semaphore().holdings()::get).toList();
            gate.open();
            job.get();
            hoarder.dispose();
            assertThat(running).extracting(PipelineTrace::source).containsExactly("numbers", "gate");
            assertThat(held.get(0).tables()).isEqualTo(20);
            assertThat(held.get(0).deviceBytes()).isBetween(bytes, 8 * bytes);
            assertThat(held.get(0).deviceBytes() + held.get(0).spilledBytes()).isEqualTo(20 * bytes);
            assertThat(held.get(1)).isEqualTo(new Holdings(1, Long.BYTES, 0, 1, 2));
            Rig.await("none is listed", () -> engine.monitor().running().isEmpty());
        }
    }

    @Test
    void flightRecorderGetsAnEventForEachStep(@TempDir Path folder) throws Exception {
        Path file = folder.resolve("steps.jfr");
        try (Rig rig = Rig.open(BackendKind.CPU);
                Recording recording = new Recording()) {
            recording.start();
            rig.rows(through(Numbers.tables(rig, 3, 10), "recorded", Numbers.IDENTITY));
            recording.dump(file);
        }
        List<RecordedEvent> events = RecordingFile.readAllEvents(file).stream()
                .filter(event -> event.getEventType().getName().equals("dev.reactorgpu.Step"))
                .filter(event -> event.getString("stage").equals("recorded"))
                .toList();
        assertThat(events).hasSize(3).allSatisfy(event -> {
            assertThat(event.getThread().getJavaName()).startsWith("reactor-gpu-stream");
            assertThat(event.getDuration()).isPositive();
            assertThat(event.getDuration("waited")).isPositive();
            assertThat(event.getLong("pipeline")).isEqualTo(events.get(0).getLong("pipeline"));
        });
    }

    @Test
    void aProfilersRangeEnclosesEachStepEvenOneThatFails() {
        List<String> calls = new CopyOnWriteArrayList<>();
        UnaryOperator<Object> closing = result ->
                calls.get(calls.size() - 1).equals("profilerRange") ? (Resource) () -> calls.add("end") : result;
        try (Rig rig = Rig.open(
                BackendKind.CPU,
                builder -> builder,
                real -> Interceptor.wrap(Backend.class, real, calls::add, closing))) {
            assertThatThrownBy(() -> rig.rows(through(Flux.just(Numbers.table(rig, 0, 1)), "f", (input, step) -> null)))
                    .hasMessageContaining("returned null");
            assertThat(calls)
                    .containsSubsequence("profilerRange", "upload", "await", "end")
                    .containsOnlyOnce("end");
        }
    }

    @Test
    void pipelinesRunWithoutMicrometerAndWithoutFlightRecorder() throws Exception {
        ProcessBuilder jvm = Jvm.command(Plain.class, "CPU");
        jvm.command()
                .replaceAll(argument -> Arrays.stream(argument.split(File.pathSeparator))
                        .filter(entry -> !entry.contains("micrometer-"))
                        .collect(Collectors.joining(File.pathSeparator)));
        jvm.command().add(1, "--limit-modules=java.se,jdk.unsupported,jdk.management");
        Jvm.assertSucceeds(jvm);
    }

    @Test
    void pipelinesRunWithNvtxRangesOn() throws Exception {
        Rig.assumeGpu();
        ProcessBuilder jvm = Jvm.command(Plain.class, "GPU");
        jvm.command().add(1, "-Dai.rapids.cudf.nvtx.enabled=true");
        Jvm.assertSucceeds(jvm);
    }

    static final class Plain {
        public static void main(String[] arguments) {
            try (Rig rig = Rig.open(BackendKind.valueOf(arguments[0]))) {
                assertThat(Numbers.read(rig, Numbers.tables(rig, 2, 10))).isEqualTo(Numbers.upTo(20));
            }
        }
    }
}
