package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.SchemaDifference;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.PartitionColumns;
import dev.reactorgpu.io.internal.filescan.FileSchema;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.filescan.InputFormat;
import dev.reactorgpu.io.internal.filescan.PieceReader;
import dev.reactorgpu.io.internal.filescan.SchemaOptions;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.union.SchemaUnion;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Arrow IPC, as a source sees it. */
public enum ArrowFormat implements InputFormat {
    INSTANCE;

    public static final Set<String> EXTENSIONS = Set.of("arrow", "feather", "ipc", "arrows");

    private static final int THREADS = 16;

    @Override
    public String displayName() {
        return "Arrow";
    }

    @Override
    public String extension() {
        return "arrow";
    }

    @Override
    public boolean recognizes(Storage storage, StoredFile file) {
        return EXTENSIONS.contains(FileStreams.extension(file.path()));
    }

    @Override
    public FileSchema resolve(SchemaOptions options, List<InputFile> files, Runnable requireWanted) {
        Schema declared = options.declared();
        if (declared != null) {
            return new Columns(declared.getFields(), null);
        } else if (options.union()) {
            List<SchemaUnion.FileFields> each =
                    Parallel.map(files, THREADS, file -> new SchemaUnion.FileFields(file.path(), columnsOf(file)));
            return new Columns(SchemaUnion.of(each, List.of()), null);
        }
        return new Columns(columnsOf(files.get(0)), files.get(0).path());
    }

    /** It blocks. */
    static List<Field> columnsOf(InputFile file) {
        return IpcFile.naming(file.path(), () -> {
            try (IpcFile ipc = IpcFile.open(file)) {
                return StoredFields.logical(ipc.schema().getFields());
            }
        });
    }

    /** For comparing columns whatever their order. */
    static List<Field> byName(List<Field> fields) {
        return fields.stream().sorted(Comparator.comparing(Field::getName)).toList();
    }

    /** @param first the file whose columns all must have, or null if files are widened */
    private record Columns(List<Field> fields, @Nullable String first) implements FileSchema {
        @Override
        public PieceReader open(Engine engine, InputFile file, List<Field> wanted) {
            return IpcFile.naming(file.path(), () -> {
                try (Owned owned = new Owned()) {
                    IpcFile ipc = owned.add(IpcFile.open(file));
                    List<Field> stored = ipc.schema().getFields();
                    if (first != null) {
                        requireSame(file.path(), StoredFields.logical(stored));
                    }
                    ColumnMapping mapping = new ColumnMapping(stored, fields, wanted);
                    return owned.handOver(new ArrowPieces(file.path(), ipc, mapping, engine.hostAllocator()));
                }
            });
        }

        private void requireSame(String path, List<Field> found) {
            if (!byName(found).equals(byName(fields))) {
                throw new DatasetException("The columns of " + path + " differ from those of " + first + ": "
                        + SchemaDifference.between(found, fields) + ". " + PartitionColumns.REMEDY);
            }
        }
    }
}
