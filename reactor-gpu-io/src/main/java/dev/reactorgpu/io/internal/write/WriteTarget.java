package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.commit.Staging;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** What a write's files become part of: a folder, or a table that has metadata of its own. It travels to other processes with the write. */
public interface WriteTarget {
    /**
     * Begins a write in the process that will commit it, and fails if its mode forbids it. It blocks.
     *
     * @param cancelled asked while it waits for other writers, and before a commit takes effect
     */
    DatasetWrite begin(WriteSpec spec, ReadSet reads, BooleanSupplier cancelled);

    /** Where the files of a {@link WriteHandle#writer} wait, in any process. */
    Staging staging(WriteSpec spec, String writer);

    /** What the last commit of the spec's stream stored, or else {@link Progress#START}. It blocks. */
    Progress progress(WriteSpec spec);

    /** If set, it makes the rows of each commit from the tables that came for it, which have no checkpoints by then. */
    default @Nullable UnaryOperator<Flux<TableHandle>> rowsOfCommit() {
        return null;
    }
}
