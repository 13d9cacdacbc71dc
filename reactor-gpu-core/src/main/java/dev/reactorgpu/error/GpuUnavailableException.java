package dev.reactorgpu.error;

/** The GPU backend was asked for, and there is no GPU that it can use. The message says why. */
public final class GpuUnavailableException extends GpuException {
    private static final long serialVersionUID = 1L;

    public GpuUnavailableException(String message, Throwable cause) {
        super(message, cause);
    }
}
