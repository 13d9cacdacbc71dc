package dev.reactorgpu.io.internal.stream;

/** Input above a {@link SizeLimit}. */
public final class TooLargeException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    TooLargeException(String message) {
        super(message);
    }
}
