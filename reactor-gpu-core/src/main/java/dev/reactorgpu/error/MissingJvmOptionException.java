package dev.reactorgpu.error;

/** The JVM was started without an option that a context needs. The message names it. */
public final class MissingJvmOptionException extends GpuException {
    private static final long serialVersionUID = 1L;

    public MissingJvmOptionException(String message) {
        super(message);
    }
}
