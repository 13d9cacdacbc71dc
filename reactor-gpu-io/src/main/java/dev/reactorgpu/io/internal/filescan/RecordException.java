package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.error.DatasetException;
import java.util.function.Supplier;

/** A bad record. Finding its line may take a pass over the file, so the message is made only for the one that is reported. */
public final class RecordException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final transient Supplier<String> message;

    public RecordException(Supplier<String> message) {
        this.message = message;
    }

    /** It blocks. */
    public DatasetException explain() {
        return new DatasetException(message.get());
    }
}
