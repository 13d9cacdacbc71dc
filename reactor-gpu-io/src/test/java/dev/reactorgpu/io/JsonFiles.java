package dev.reactorgpu.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileSchema;
import dev.reactorgpu.io.internal.filescan.InputFormat;
import dev.reactorgpu.io.internal.filescan.SchemaOptions;
import dev.reactorgpu.io.internal.json.JsonSchema;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Schema;

/** What the tests of JSON lines share. */
final class JsonFiles {
    private JsonFiles() {}

    /** A new file of these lines, in which an apostrophe stands for a double quote. */
    static JsonSource lines(Path folder, String... lines) {
        return file(
                folder, ".jsonl", String.join("\n", lines).replace('\'', '"').getBytes(UTF_8));
    }

    static JsonSource file(Path folder, String extension, byte[] content) {
        try {
            return JsonSource.of(Files.write(Files.createTempFile(folder, "lines", extension), content));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static JsonSource inPieces(JsonSource source, int bytes) {
        return source.with(source.spec.withLargestPiece(bytes));
    }

    /** Reads the lines as if a sample of others had given the schema. */
    static JsonSource asIfInferred(JsonSource source, Schema schema) {
        return source.with(source.spec.withFormat(new Inferred(schema)));
    }

    private record Inferred(Schema schema) implements InputFormat {
        @Override
        public FileSchema resolve(SchemaOptions options, List<InputFile> files, Runnable requireWanted) {
            return new JsonSchema(UTF_8.name(), schema.getFields(), true, List.of());
        }

        @Override
        public String displayName() {
            return "JSON lines";
        }

        @Override
        public String extension() {
            return "jsonl";
        }

        @Override
        public boolean recognizes(Storage storage, StoredFile file) {
            return true;
        }
    }

    static String types(JsonSource source) {
        return source.schema().block().getFields().stream()
                .map(field -> field.getName() + ":" + Types.describe(field))
                .collect(Collectors.joining(" "));
    }
}
