package dev.reactorgpu.internal.cudf;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What is found out about a machine before its GPU is used. */
class ProbeTest {
    private static final String SOURCE =
            "extern \"C\" __global__ void fill(long long* out) { out[threadIdx.x] = 40 + threadIdx.x; }";

    @TempDir
    Path folder;

    /** An installation outside the library path, such as the one that {@code .ci/run} makes. */
    private static List<String> toolkit() {
        String home = Objects.requireNonNullElse(System.getenv("CUDA_HOME"), "/usr/local/cuda");
        List<String> files = NvrtcLibrary.candidates(List.of(home)).stream()
                .filter(path -> path.startsWith("/") && Files.exists(Path.of(path)))
                .toList();
        assumeTrue(!files.isEmpty(), "There is no NVRTC in CUDA_HOME");
        return files;
    }

    @Test
    void aGpuThatIsTooOldOrHasNoPoolsIsRefusedWithTheReason() {
        CudaDriver.Device volta = new CudaDriver.Device("Tesla V100", 70, "13.0", true);
        assertThatThrownBy(() -> volta.requireSupported(13)).hasMessageContainingAll("V100", "7.0", "7.5");
        assertThatCode(() -> volta.requireSupported(12)).doesNotThrowAnyException();
        assertThatThrownBy(() -> new CudaDriver.Device("GTX 1080", 61, "12.8", true).requireSupported(12))
                .hasMessageContaining("6.1");
        assertThatThrownBy(() -> new CudaDriver.Device("A10-4Q", 86, "13.0", false).requireSupported(13))
                .hasMessageContainingAll("A10-4Q", "memory pools");
        assertThatCode(() -> new CudaDriver.Device("Tesla T4", 75, "13.0", true).requireSupported(13))
                .doesNotThrowAnyException();
    }

    @Test
    void aMissingNvrtcSaysWhatToInstall() {
        assertThatThrownBy(() -> NvrtcLibrary.find(List.of(folder + "/libnvrtc.so.13"), 90, image -> {}))
                .hasMessageContainingAll("not found", "cuda-nvrtc", "CUDA_HOME");
    }

    @Test
    void nvrtcInAToolkitFolderFindsItsBuiltins() {
        NvrtcLibrary library = NvrtcLibrary.find(toolkit(), 90, image -> {});
        assertThat(library.describe()).endsWith("sm_90a");
        assertThat(new String(library.compile(SOURCE), UTF_8)).contains("ELF");
    }

    @Test
    void aGpuThatIsNewerThanNvrtcGetsPtx() {
        NvrtcLibrary library = NvrtcLibrary.find(toolkit(), 990, image -> {});
        assertThat(library.describe()).contains("compute_");
        assertThat(new String(library.compile(SOURCE), UTF_8)).contains(".entry fill");
    }

    @Test
    void anNvrtcThatCannotServeTheGpuIsPassedOver() {
        List<String> files = toolkit();
        assertThatThrownBy(() -> NvrtcLibrary.find(files, 20, image -> {}))
                .hasMessageContainingAll(files.get(0), "2.0", "Install");
        AtomicInteger loads = new AtomicInteger();
        NvrtcLibrary.find(List.of(files.get(0), files.get(0)), 90, image -> {
            if (loads.incrementAndGet() == 1) {
                throw new GpuException("the driver is too old");
            }
        });
        assertThat(loads).hasValue(2);
    }

    /** No GPU has compute capability 7.9, so this is PTX for 7.5. */
    @Test
    void theDriverRunsThatPtx() {
        try (Rig rig = Rig.open(BackendKind.GPU);
                DeviceMemoryBuffer out = Launches.allocate(16)) {
            byte[] ptx =
                    NvrtcLibrary.find(toolkit(), 79, CudaDriver::loadModule).compile(SOURCE);
            assertThat(new String(ptx, UTF_8)).contains(".entry fill");
            CudaDriver.launch(
                    CudaDriver.function(CudaDriver.loadModule(ptx), "fill"), 1, 2, new long[] {out.getAddress()});
            assertThat(Launches.download(out, 0, 2)).containsExactly(40, 41);
            assertThat(rig.gpu.isUsable()).isTrue();
        }
    }

    @Test
    void nvrtcIsFoundOnTheClassPathOnlyWithItsBuiltins(@TempDir Path classes) throws IOException {
        Path folder = Files.createDirectories(classes.resolve("org/bytedeco/cuda/linux-x86_64"));
        Path library = Files.createFile(folder.resolve("libnvrtc.so.13"));
        try (URLClassLoader loader =
                new URLClassLoader(new URL[] {classes.toUri().toURL()}, null)) {
            assertThat(NvrtcLibrary.bundled(loader)).isEmpty();
            Path builtins = Files.createFile(folder.resolve("libnvrtc-builtins.so.13.3"));
            assertThat(NvrtcLibrary.bundled(loader))
                    .extracting(URL::getPath)
                    .containsExactly(library.toString(), builtins.toString());
        }
    }
}
