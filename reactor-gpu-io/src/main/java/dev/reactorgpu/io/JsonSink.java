package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.block.JsonOutputFormat;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.write.OutputFormat;
import java.nio.file.Path;

/** Describes files of JSON lines to write, with an object for each row that has every column as a key. */
public final class JsonSink extends FileSink<JsonSink> {
    private JsonSink(String root) {
        super(root);
    }

    private JsonSink(JsonSink other) {
        super(other);
    }

    /** The location is a local folder or {@code s3://bucket/prefix}. */
    public static JsonSink to(String location) {
        return new JsonSink(Locations.normalize(location));
    }

    public static JsonSink to(Path folder) {
        return new JsonSink(Locations.of(folder));
    }

    /** Compresses with gzip, in place of a {@link #compression}. */
    public JsonSink gzip() {
        return withGzip();
    }

    @Override
    JsonSink copy() {
        return new JsonSink(this);
    }

    @Override
    OutputFormat<?> format(Compression codec) {
        return new JsonOutputFormat(textCodec(codec));
    }
}
