package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.List;

/**
 * A file format that a sink can write, with the user's options for it. It travels to other processes with the write, so an
 * implementation is an enum or a record.
 *
 * @param <G> its encoded row groups
 */
public interface OutputFormat<G extends EncodedRowGroup> {
    FileFormat fileFormat();

    /** Chooses the one of a dataset's files, of which there are some, to read. It may refuse files of another format. */
    default StoredFile representative(List<StoredFile> files) {
        return files.get(0);
    }

    /** Reads what new files must agree with from one that the dataset has. It blocks. */
    ExistingFile readExisting(Storage storage, StoredFile file);

    /** For one stream of tables, once the first has settled the schema. It fails for columns that the format cannot hold. */
    RowGroupEncoder<G> newEncoder(Engine engine, WriteSpec spec, WritePlan plan);

    /** Fails if a listed file may be a document, which an overwrite must not delete. It blocks. */
    default void requireData(Storage storage, StoredFile file) {}
}
