package dev.reactorgpu.error;

import org.jspecify.annotations.Nullable;

/** A step does not fit in device memory, even after spilling. The context stays usable. */
public final class DeviceMemoryException extends GpuException {
    private static final long serialVersionUID = 1L;

    public DeviceMemoryException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
