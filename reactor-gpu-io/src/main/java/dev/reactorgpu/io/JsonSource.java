package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.filescan.FileScanSpec;
import dev.reactorgpu.io.internal.json.JsonFormat;
import java.nio.charset.Charset;
import java.nio.file.Path;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Describes files of JSON lines to read, which have one object on each line. Keys become columns, and nested objects and arrays
 * become structs and lists. The types are inferred from a sample. A later key or value that does not fit them is an error.
 */
public final class JsonSource extends SequentialSource<JsonSource> {
    private JsonSource(FileScanSpec spec) {
        super(spec);
    }

    /** Takes files, folders, globs and {@code s3://} locations. */
    public static JsonSource of(String... locations) {
        return new JsonSource(FileScanSpec.of(JsonFormat.UTF_8, locations));
    }

    public static JsonSource of(Path... locations) {
        return new JsonSource(FileScanSpec.of(JsonFormat.UTF_8, locations));
    }

    /** UTF-8 by default. */
    public JsonSource charset(Charset charset) {
        return with(spec.withFormat(new JsonFormat(charset.name())));
    }

    /** Declares the type of one column, and leaves the others to be inferred. The sample need not have its key. */
    public JsonSource columnType(String column, ArrowType type) {
        return with(spec.withSchema(spec.schema().withColumnType(column, type)));
    }

    /** Infers the columns from every line, which takes a pass over all files on the host. */
    public JsonSource inferFromAllRows() {
        return with(spec.withSchema(spec.schema().withAllRows()));
    }

    @Override
    JsonSource with(FileScanSpec changed) {
        return new JsonSource(changed);
    }
}
