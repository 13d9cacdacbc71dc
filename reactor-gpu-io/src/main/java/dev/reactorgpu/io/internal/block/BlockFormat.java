package dev.reactorgpu.io.internal.block;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.write.ExistingFile;
import dev.reactorgpu.io.internal.write.OutputFormat;
import dev.reactorgpu.io.internal.write.RowGroupEncoder;
import dev.reactorgpu.io.internal.write.WritePlan;
import dev.reactorgpu.io.internal.write.WriteSpec;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** What the formats of blocks share. Their files are told by their names. */
public interface BlockFormat extends OutputFormat<Block> {
    /** As a source lists it. */
    FileFormat listing();

    /** All that its files may have, before that of a codec. */
    Set<String> extensions();

    /** Of the files that it writes, with that of a codec. */
    String extension();

    BlockWriter newWriter(Schema columns, BufferAllocator allocator);

    /** The columns of an existing file, with whatever types {@link #difference} needs. It blocks. */
    List<Field> columnsOf(InputFile file) throws IOException;

    /** Says why new columns cannot stand beside those of an existing file, and is empty if they can. */
    String difference(List<Field> added, List<Field> existing);

    @Override
    default FileFormat fileFormat() {
        return new Named(listing(), extension(), extensions());
    }

    /** The largest, since a file without rows need not have the columns. */
    @Override
    default StoredFile representative(List<StoredFile> files) {
        for (StoredFile file : files) {
            if (!extensions().contains(FileStreams.extension(file.path()))) {
                throw new DatasetException("By its name, " + file.path() + " is not "
                        + listing().displayName() + ". New files must have the dataset's format.");
            }
        }
        return files.stream().max(Comparator.comparingLong(StoredFile::size)).orElseThrow();
    }

    @Override
    default ExistingFile readExisting(Storage storage, StoredFile file) {
        try {
            return new Existing(file.path(), columnsOf(new InputFile(storage, file, Map.of())), this);
        } catch (IOException e) {
            throw new DatasetException("Cannot read the columns of " + file.path() + ": " + e.getMessage(), e);
        }
    }

    @Override
    default RowGroupEncoder<Block> newEncoder(Engine engine, WriteSpec spec, WritePlan plan) {
        Schema columns = new Schema(written(plan.data.getFields()));
        return new BlockEncoder(engine, spec, plan, newWriter(columns, engine.hostAllocator()));
    }

    /** Metadata describes the files that the rows came from, apart from the mark on instants. */
    private static List<Field> written(List<Field> fields) {
        return fields.stream()
                .map(field -> new Field(
                        field.getName(),
                        new FieldType(field.isNullable(), UtcTimestamps.zonedType(field), null),
                        written(field.getChildren())))
                .toList();
    }

    /** A format whose new files get another extension. */
    record Named(FileFormat format, String extension, Set<String> extensions) implements FileFormat {
        @Override
        public String displayName() {
            return format.displayName();
        }

        /** A source may take a document for data, but an overwrite must not delete one. */
        @Override
        public boolean recognizes(Storage storage, StoredFile file) {
            return extensions.contains(FileStreams.extension(file.path())) && format.recognizes(storage, file);
        }
    }

    /** A file's columns, and the format that compares others with them. */
    record Existing(String path, List<Field> columns, BlockFormat format) implements ExistingFile {
        @Override
        public Schema adapt(Schema data) {
            return data;
        }

        @Override
        public void requireSameSchema(WritePlan plan) {
            String difference = columns.isEmpty() ? "" : format.difference(written(plan.data.getFields()), columns);
            if (!difference.isEmpty()) {
                throw new DatasetException("The new data differs from " + path + ": " + difference
                        + ". New files must have the dataset's columns.");
            }
        }
    }
}
