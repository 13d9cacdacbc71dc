package dev.reactorgpu.error;

import org.jspecify.annotations.Nullable;

/** A table had to leave device memory, and neither host memory nor the spill folder could take it. */
public final class SpillException extends GpuException {
    private static final long serialVersionUID = 1L;

    public SpillException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
