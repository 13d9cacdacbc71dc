package dev.reactorgpu;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.cudf.CudaKernel;
import dev.reactorgpu.error.DeviceLostException;
import dev.reactorgpu.testing.DyingDevice;
import dev.reactorgpu.testing.Jvm;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;

class DeviceLossTest {
    private final DyingDevice device = new DyingDevice();
    private final Rig rig = Rig.open(BackendKind.CPU, builder -> builder.streams(2), device);

    @AfterEach
    void nothingIsLeft() {
        rig.close();
    }

    private void assertLost(ThrowingCallable work) {
        assertThatThrownBy(work)
                .isInstanceOf(DeviceLostException.class)
                .hasMessageContainingAll("restart the process", DyingDevice.MESSAGE);
        assertThat(rig.gpu.isUsable()).isFalse();
    }

    private void run(ArrowFunction function) {
        rig.rows(Numbers.tables(rig, 5, 10)
                .transform(GpuFlux.map(() -> function, MapOptions.defaults().retryable())));
    }

    @Test
    void aFatalErrorEndsItsPipelineAndAllLaterWork() {
        assertLost(() -> run((input, step) -> {
            device.die();
            return input;
        }));
        assertThat(rig.gpu.stats().retries()).isZero();
        assertLost(() -> run(Numbers.IDENTITY));
        assertLost(rig.gpu::borrowStream);
    }

    @Test
    void itIsFoundBehindTheFunctionsOwnFailure() {
        assertLost(() -> run((input, step) -> {
            device.die();
            throw new IllegalStateException("The launch failed.");
        }));
    }

    @Test
    void pipelinesThatWaitForAStreamFailToo() throws Exception {
        try (GpuStream stream = rig.gpu.borrowStream()) {
            Gate gate = new Gate();
            CompletableFuture<?> running = gate.pipeline(rig, 1).toFuture();
            gate.awaitArrivals(1);
            CompletableFuture<?> waiting = gate.pipeline(rig, 1).toFuture();
            device.die();
            assertLost(() -> stream.run(() -> 1).block());
            gate.open();
            assertThatThrownBy(running::get).hasCauseInstanceOf(DeviceLostException.class);
            assertThatThrownBy(waiting::get).hasCauseInstanceOf(DeviceLostException.class);
            assertThat(gate.arrivals()).isOne();
        }
    }

    @Test
    void aCopyToTheHostNoticesItToo() {
        GpuTable table = Numbers.tables(rig, 1, 10).blockLast();
        device.die();
        assertLost(() -> rig.rows(table));
    }

    @Test
    void anOrdinaryFailureHarmsNoOtherPipeline() {
        assertThatThrownBy(() -> run((input, step) -> {
                    throw new IllegalStateException("mine");
                }))
                .hasMessage("mine");
        assertThat(rig.gpu.isUsable()).isTrue();
        assertThat(Numbers.read(rig, Numbers.tables(rig, 2, 10))).isEqualTo(Numbers.upTo(20));
    }

    @Test
    @EnabledIfSystemProperty(named = "faultGpu", matches = "true", disabledReason = "It makes the driver log a fault")
    void aKernelThatTrapsLosesTheGpu() throws Exception {
        Rig.assumeGpu();
        Jvm.assertSucceeds(Jvm.command(WildKernel.class));
    }

    /** It needs a process of its own, whose CUDA context it ends. */
    static final class WildKernel {
        public static void main(String[] arguments) {
            Rig rig = Rig.open(BackendKind.GPU);
            CudaKernel kernel = CudaKernel.of("extern \"C\" __global__ void halt() { __trap(); }", "halt");
            ArrowFunction wild = (input, step) -> {
                kernel.launch(1);
                return input;
            };
            assertThatThrownBy(() -> rig.rows(Numbers.tables(rig, 1, 10).transform(GpuFlux.map(() -> wild))))
                    .isInstanceOf(DeviceLostException.class);
            assertThat(rig.gpu.isUsable()).isFalse();
            assertThatThrownBy(() -> Numbers.table(rig, 0, 1)).isInstanceOf(DeviceLostException.class);
            Runtime.getRuntime().halt(0);
        }
    }
}
