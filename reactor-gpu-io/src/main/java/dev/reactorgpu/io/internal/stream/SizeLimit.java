package dev.reactorgpu.io.internal.stream;

import dev.reactorgpu.internal.util.Sizes;
import java.util.function.LongConsumer;

/** The most bytes that something may take, and what messages call that limit. */
public record SizeLimit(String name, long bytes) {
    public static final SizeLimit NONE = new SizeLimit("any size", Long.MAX_VALUE);

    /** Throws if the size is above the limit, with a sentence that begins with the subject. */
    public void require(String subject, long size) {
        if (size > bytes) {
            throw exceededBy(subject);
        }
    }

    public TooLargeException exceededBy(String subject) {
        return new TooLargeException(subject + " is larger than " + name + " (" + Sizes.format(bytes) + ").");
    }

    /** Adds sizes up, and throws at the one that passes the limit. One thread at a time uses it. */
    public LongConsumer counter(String subject) {
        return new LongConsumer() {
            private long left = bytes;

            @Override
            public void accept(long size) {
                if (size > left) {
                    throw exceededBy(subject);
                }
                left -= size;
            }
        };
    }
}
