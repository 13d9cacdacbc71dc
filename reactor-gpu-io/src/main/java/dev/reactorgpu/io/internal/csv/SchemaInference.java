package dev.reactorgpu.io.internal.csv;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.dataset.CaseInsensitiveNames;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.PartitionColumns;
import dev.reactorgpu.io.internal.filescan.SchemaOptions;
import dev.reactorgpu.io.internal.text.TextReader;
import dev.reactorgpu.io.internal.text.TextSample;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;

/** Finds a dataset's columns from a sample of its files. Declared columns are sampled too, for the spelling of their values. */
final class SchemaInference {
    private final CsvFormat format;
    private final SchemaOptions options;
    private final Map<Spelling, Spelling.Rewriter> spellings;
    /** The whole declared schema, or the columns that have a declared type. */
    private final Map<String, Field> declared = new LinkedHashMap<>();

    /** @param columns one for each of the header's names */
    private record Sampled(String path, List<String> names, List<ColumnInference> columns) {}

    SchemaInference(CsvFormat format, SchemaOptions options) {
        this.format = format;
        this.options = options;
        spellings = ColumnInference.spellings(format.values());
        Stream.ofNullable(options.declared())
                .flatMap(schema -> schema.getFields().stream())
                .forEach(field -> declared.put(field.getName(), field));
        if (options.declared() == null) {
            options.columnTypes().forEach((name, type) -> declared.put(name, Field.nullable(name, type)));
        }
    }

    CsvSchema of(List<InputFile> files, Runnable requireWanted) {
        TextSample sample = new TextSample(options, files, format.charset(), requireWanted);
        List<Sampled> sampled = sample.ofEachFile(reader -> sampleFile(sample, reader)).stream()
                .filter(file -> !file.names.isEmpty())
                .toList();
        CaseInsensitiveNames canonical =
                new CaseInsensitiveNames(sampled.stream().map(Sampled::names).toList(), declared.keySet());
        Map<String, ColumnInference> merged = new LinkedHashMap<>();
        if (options.declared() != null) {
            declared.keySet().forEach(name -> merged.put(name, inference(name)));
        } else if (sampled.isEmpty()) {
            throw new DatasetException("Cannot read " + files.get(0).path()
                    + ": it is empty, so its columns are not known. Use schema() to declare them.");
        }
        for (Sampled file : sampled) {
            boolean addsColumns = options.declared() == null && (options.union() || merged.isEmpty());
            for (int i = 0; i < file.names.size(); i++) {
                String name = canonical.of(file.names.get(i));
                if (addsColumns || merged.containsKey(name)) {
                    merged.computeIfAbsent(name, this::inference).merge(file.columns.get(i));
                }
            }
        }
        String firstPath = !sampled.isEmpty()
                ? sampled.get(0).path
                : files.isEmpty() ? "" : files.get(0).path();
        for (String name : declared.keySet()) {
            if (!merged.containsKey(name) && !PartitionColumns.isKey(files, name)) {
                throw new DatasetException("A type is declared for column \"" + name + "\", but " + firstPath
                        + " has only " + merged.keySet() + ".");
            }
        }
        List<CsvColumn> columns = merged.entrySet().stream()
                .map(entry -> entry.getValue().column(entry.getKey()))
                .toList();
        return new CsvSchema(
                format, options, columns, columns.stream().map(CsvColumn::field).toList(), firstPath);
    }

    private ColumnInference inference(String name) {
        return new ColumnInference(declared.get(name), format.values(), spellings);
    }

    private Sampled sampleFile(TextSample sample, TextReader reader) {
        List<String> known = CsvSchema.knownNames(format, options, reader.file().input(), declared.keySet());
        CsvHeader header = HeaderReader.read(reader, format.layout(), known);
        CaseInsensitiveNames canonical = new CaseInsensitiveNames(List.of(header.names()), declared.keySet());
        Supplier<List<ColumnInference>> fresh = () ->
                header.names().stream().map(canonical::of).map(this::inference).toList();
        List<ColumnInference> columns = fresh.get();
        columns.forEach(column -> column.sawDelimiter(header.delimiter()));
        sample.ofEachPiece(
                reader,
                new CsvRecordEnds(header.dialect()),
                piece -> samplePiece(new RowCursor(piece, header, format.values()), fresh.get()),
                ofPiece -> IntStream.range(0, columns.size())
                        .forEach(i -> columns.get(i).merge(ofPiece.get(i))));
        return new Sampled(reader.file().path(), header.names(), columns);
    }

    private static List<ColumnInference> samplePiece(RowCursor rows, List<ColumnInference> columns) {
        while (rows.next()) {
            for (int i = 0; i < columns.size(); i++) {
                columns.get(i).add(rows, i);
            }
        }
        return columns;
    }
}
