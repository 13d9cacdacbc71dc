package dev.reactorgpu.io.internal.block;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.SchemaDifference;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.json.JsonFormat;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.stream.JsonText;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** JSON lines, with a sink's options. */
public record JsonOutputFormat(TextCodec codec) implements BlockFormat {
    private static final JsonFactory JSON = new JsonFactory();

    /** Other writers leave nulls out, so one line need not have all keys. */
    private static final int SAMPLED_LINES = 10_000;

    @Override
    public FileFormat listing() {
        return JsonFormat.UTF_8;
    }

    @Override
    public Set<String> extensions() {
        return JsonFormat.EXTENSIONS;
    }

    @Override
    public String extension() {
        return listing().extension() + codec.suffix;
    }

    @Override
    public BlockWriter newWriter(Schema columns, BufferAllocator allocator) {
        return new TextWriter(new byte[0], JsonText.lines(columns), codec);
    }

    @Override
    public List<Field> columnsOf(InputFile file) throws IOException {
        Set<String> keys = new TreeSet<>();
        try (InputStream text = FileStreams.open(file);
                JsonParser json = JSON.createParser(text)) {
            for (int line = 0; line < SAMPLED_LINES && json.nextToken() != null; line++) {
                if (json.currentToken() != JsonToken.START_OBJECT) {
                    throw new IOException("it does not have an object on each line.");
                }
                for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
                    keys.add(key);
                    json.nextToken();
                    json.skipChildren();
                }
            }
        }
        return CsvOutputFormat.untyped(List.copyOf(keys));
    }

    /** Settings and manifests are {@code .json} files too. One that stayed would be read as rows, so it cannot be skipped. */
    @Override
    public void requireData(Storage storage, StoredFile file) {
        boolean isPlainJson = file.name().toLowerCase(Locale.ROOT).endsWith(".json");
        if (isPlainJson && file.size() > 0 && !file.name().startsWith("part-") && !hasSeveralValues(storage, file)) {
            throw new DatasetException(
                    file.path() + " may be a document, and an overwrite with JSON lines would delete it."
                            + " Move it, or delete it if it is old data.");
        }
    }

    private static boolean hasSeveralValues(Storage storage, StoredFile file) {
        try (InputStream text = FileStreams.open(new InputFile(storage, file, Map.of()));
                JsonParser json = JSON.createParser(text)) {
            return json.nextToken() == JsonToken.START_OBJECT
                    && json.skipChildren().nextToken() != null;
        } catch (JsonProcessingException notJson) {
            return false;
        } catch (IOException e) {
            throw new DatasetException("Cannot read " + file.path() + ": " + e.getMessage(), e);
        }
    }

    @Override
    public String difference(List<Field> added, List<Field> existing) {
        return SchemaDifference.between(
                CsvOutputFormat.untyped(
                        added.stream().map(Field::getName).sorted().toList()),
                existing);
    }
}
