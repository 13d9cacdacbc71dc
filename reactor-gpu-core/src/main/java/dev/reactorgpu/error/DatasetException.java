package dev.reactorgpu.error;

import org.jspecify.annotations.Nullable;

/** A file or dataset cannot be read or written as asked. The message names the file, and the column if one is at fault. */
public final class DatasetException extends GpuException {
    private static final long serialVersionUID = 1L;

    public DatasetException(String message) {
        super(message);
    }

    public DatasetException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
