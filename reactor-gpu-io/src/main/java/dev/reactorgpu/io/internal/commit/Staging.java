package dev.reactorgpu.io.internal.commit;

import dev.reactorgpu.internal.spill.SpillStore;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where one writer's files wait for its commit. Any process can stage there, and the methods are thread-safe and block. */
public interface Staging {
    /**
     * Begins a data file, which no reader sees before the commit.
     *
     * @param relativeFolder the folder of the dataset that it belongs in, or empty for the root
     * @param name tells it from the writer's other files there, in digits and hyphens
     * @param buffers where bytes can wait until there are enough to send
     */
    Storage.Staged stage(String relativeFolder, String name, SpillStore buffers);

    /** The same, for a dataset that may name its folders itself. The values are those that the folder spells. */
    default Storage.Staged stage(
            String relativeFolder, List<@Nullable String> keyValues, String name, SpillStore buffers) {
        return stage(relativeFolder, name, buffers);
    }

    /** Fails unless this process sees that the transaction is open. */
    void requireVisible();

    /** For a process that has staged files for a writer elsewhere: if that one has ended meanwhile, nobody else removes them. */
    void discardIfEnded();
}
