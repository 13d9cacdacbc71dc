package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuContext;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The limits of an executor's context. Whatever is null comes from the machine.
 *
 * @param application tells applications apart where they share a process, as local masters do
 */
public record ContextSettings(
        String application,
        BackendKind backend,
        @Nullable Long deviceMemory,
        @Nullable Long hostMemory,
        @Nullable Long diskLimit,
        @Nullable String spillFolder,
        @Nullable Integer streams) {
    GpuContext open() {
        GpuContext.Builder builder = GpuContext.builder().backend(backend);
        Optional.ofNullable(deviceMemory).ifPresent(builder::deviceMemory);
        Optional.ofNullable(hostMemory).ifPresent(builder::hostMemory);
        Optional.ofNullable(diskLimit).ifPresent(builder::diskLimit);
        Optional.ofNullable(spillFolder).map(Path::of).ifPresent(builder::spillFolder);
        Optional.ofNullable(streams).ifPresent(builder::streams);
        return builder.build();
    }
}
