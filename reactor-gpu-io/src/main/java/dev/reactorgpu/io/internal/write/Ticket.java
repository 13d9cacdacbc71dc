package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;

/**
 * All that it takes to stage files for a write, in any process.
 *
 * @param existing data files that the dataset had when the write began: all, or only the first
 */
public record Ticket(WriteSpec spec, String writer, List<StoredFile> existing) {
    /** Small enough to send to every task. The commit checks the other files. */
    public Ticket abridged() {
        return new Ticket(spec, writer, existing.stream().limit(1).toList());
    }
}
