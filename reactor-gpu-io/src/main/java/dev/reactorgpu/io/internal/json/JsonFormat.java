package dev.reactorgpu.io.internal.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.PartitionColumns;
import dev.reactorgpu.io.internal.filescan.FileSchema;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.filescan.InputFormat;
import dev.reactorgpu.io.internal.filescan.SchemaOptions;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.text.RecordEnds;
import dev.reactorgpu.io.internal.text.TextPiece;
import dev.reactorgpu.io.internal.text.TextReader;
import dev.reactorgpu.io.internal.text.TextSample;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** JSON lines in a charset. */
public record JsonFormat(String charset) implements InputFormat {
    public static final JsonFormat UTF_8 = new JsonFormat("UTF-8");
    public static final Set<String> EXTENSIONS = Set.of("jsonl", "ndjson", "json");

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
        return EXTENSIONS.contains(FileStreams.extension(file.path()));
    }

    @Override
    public FileSchema resolve(SchemaOptions options, List<InputFile> files, Runnable requireWanted) {
        Schema declared = options.declared();
        if (declared != null) {
            return new JsonSchema(charset, declared.getFields(), false, List.of());
        }
        TextSample sample = new TextSample(options, files, Charset.forName(charset), requireWanted);
        JsonInference rows = JsonInference.ofRows();
        sample.ofEachFile(reader -> infer(sample, reader)).forEach(rows::merge);
        Map<String, Field> columns = new LinkedHashMap<>();
        rows.columns().forEach(field -> columns.put(field.getName(), field));
        new TreeMap<>(options.columnTypes()).forEach((name, type) -> {
            if (columns.containsKey(name) || !PartitionColumns.isKey(files, name)) {
                columns.put(name, Field.nullable(name, type));
            }
        });
        return new JsonSchema(
                charset,
                List.copyOf(columns.values()),
                true,
                List.copyOf(options.columnTypes().keySet()));
    }

    private static JsonInference infer(TextSample sample, TextReader reader) {
        refuseArray(reader);
        JsonInference rows = JsonInference.ofRows();
        sample.ofEachPiece(reader, RecordEnds.LINES, JsonFormat::infer, rows::merge);
        return rows;
    }

    private static JsonInference infer(TextPiece piece) {
        JsonInference rows = JsonInference.ofRows();
        JsonLine.forEach(new JsonOrigin.OfFile(piece), rows::add);
        return rows;
    }

    /** A large array on one line would otherwise be refused for its length, which is not the cause. */
    static void refuseArray(TextReader reader) {
        if (new String(reader.peek(1), ISO_8859_1).equals("[")) {
            throw reader.file().fault(0, 1, null, JsonLine.IS_ARRAY);
        }
    }
}
