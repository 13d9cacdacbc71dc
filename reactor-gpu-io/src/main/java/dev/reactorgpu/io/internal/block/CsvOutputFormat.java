package dev.reactorgpu.io.internal.block;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import dev.reactorgpu.internal.host.SchemaDifference;
import dev.reactorgpu.io.internal.csv.CsvFormat;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.stream.CsvText;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** CSV, with a sink's options. */
public record CsvOutputFormat(char delimiter, boolean escapeFormulas, TextCodec codec) implements BlockFormat {
    public static final Set<String> EXTENSIONS = Set.of("csv", "tsv");

    @Override
    public FileFormat listing() {
        return CsvFormat.DEFAULTS;
    }

    @Override
    public Set<String> extensions() {
        return EXTENSIONS;
    }

    @Override
    public String extension() {
        return (delimiter == '\t' ? "tsv" : "csv") + codec.suffix;
    }

    @Override
    public BlockWriter newWriter(Schema columns, BufferAllocator allocator) {
        CsvText text = new CsvText(columns, delimiter, escapeFormulas);
        return new TextWriter(text.header(), text, codec);
    }

    /** It splits at the sink's delimiter, so a file with another one has other names. */
    @Override
    public List<Field> columnsOf(InputFile file) throws IOException {
        try (InputStream text = FileStreams.open(file)) {
            return untyped(
                    CsvReader.builder().fieldSeparator(delimiter).detectBomHeader(true).ofCsvRecord(text).stream()
                            .findFirst()
                            .map(CsvRecord::getFields)
                            .orElse(List.of()));
        } catch (CsvParseException | UncheckedIOException e) {
            throw new IOException(e.getMessage(), e);
        }
    }

    /** The order counts too, since many readers go by position. */
    @Override
    public String difference(List<Field> added, List<Field> existing) {
        return SchemaDifference.between(
                untyped(new CsvText(new Schema(added), delimiter, escapeFormulas).names()), existing);
    }

    static List<Field> untyped(List<String> names) {
        return names.stream()
                .map(name -> Field.nullable(name, ArrowType.Null.INSTANCE))
                .toList();
    }
}
