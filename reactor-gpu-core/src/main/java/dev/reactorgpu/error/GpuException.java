package dev.reactorgpu.error;

import org.jspecify.annotations.Nullable;

/** A failure of a context or a pipeline. The message names what failed and, where there is one, the remedy. */
public class GpuException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public GpuException(String message) {
        super(message);
    }

    public GpuException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
