package dev.reactorgpu.cli;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that every command takes. */
public final class ContextOptions {
    @Option(names = "--backend", paramLabel = "auto|gpu|cpu", description = "Where to compute (default: auto).")
    BackendKind backend = BackendKind.AUTO;

    @Option(
            names = {"--memory", "--device-memory"},
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "The device budget, such as 4g.")
    @Nullable
    Long memory;

    @Option(
            names = "--host-memory",
            paramLabel = "SIZE",
            converter = ByteSize.class,
            description = "Host memory for spills and buffers.")
    @Nullable
    Long hostMemory;

    @Option(names = "--spill-folder", paramLabel = "DIR", description = "Where to spill to disk.")
    @Nullable
    Path spillFolder;

    public BackendKind backend() {
        return backend;
    }

    public GpuContext open() {
        return builder().build();
    }

    public GpuContext.Builder builder() {
        GpuContext.Builder builder = GpuContext.builder().backend(backend);
        if (memory != null) {
            builder.deviceMemory(memory);
        }
        if (hostMemory != null) {
            builder.hostMemory(hostMemory);
        }
        if (spillFolder != null) {
            builder.spillFolder(spillFolder);
        }
        return builder;
    }

    static String nameOf(GpuContext gpu) {
        return gpu.backend().name().toLowerCase(Locale.ROOT);
    }
}
