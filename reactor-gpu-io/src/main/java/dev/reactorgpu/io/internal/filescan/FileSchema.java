package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.io.internal.dataset.InputFile;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

/** What a format has found out about a dataset's files, and needs to read any of them. It is a record, since Spark ships it. */
public interface FileSchema {
    /** The stored columns. With a declared schema, those are all of its columns. */
    List<Field> fields();

    /**
     * Begins to read a file. It blocks.
     *
     * @param wanted some of {@link #fields}, in any order, or none if only the rows count
     */
    PieceReader open(Engine engine, InputFile file, List<Field> wanted);
}
