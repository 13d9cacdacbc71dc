package dev.reactorgpu.error;

/** CUDA has reported an error that it cannot recover from. The context stays dead, and only a new process helps. */
public final class DeviceLostException extends GpuException {
    private static final long serialVersionUID = 1L;

    public DeviceLostException(String message, Throwable cause) {
        super(message, cause);
    }
}
