package dev.reactorgpu.io.internal.stream;

/** Bytes that break their format's rules, or that tables cannot hold. Their sender is at fault. */
public final class InvalidInputException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    public InvalidInputException(String message) {
        super(message);
    }

    public InvalidInputException(String message, Throwable cause) {
        super(message, cause);
    }
}
