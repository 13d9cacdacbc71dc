package dev.reactorgpu.io.internal.csv;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.io.internal.dataset.CaseInsensitiveNames;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.PartitionColumns;
import dev.reactorgpu.io.internal.filescan.FileSchema;
import dev.reactorgpu.io.internal.filescan.PieceReader;
import dev.reactorgpu.io.internal.filescan.SchemaOptions;
import dev.reactorgpu.io.internal.text.TextFile;
import dev.reactorgpu.io.internal.text.TextPieces;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * The columns of a dataset of CSV files. Each file has its own delimiter, and its own order and letter case of the names.
 *
 * @param fields those of the columns
 * @param firstPath the file that gave the names
 */
record CsvSchema(CsvFormat format, SchemaOptions options, List<CsvColumn> columns, List<Field> fields, String firstPath)
        implements FileSchema {

    /** What {@link HeaderReader} may expect of a file. Without a header, only a declared schema gives names. */
    static List<String> knownNames(CsvFormat format, SchemaOptions options, InputFile file, Collection<String> names) {
        return format.layout().hasHeader() || options.declared() != null
                ? names.stream().filter(name -> !file.keys().containsKey(name)).toList()
                : List.of();
    }

    @Override
    public PieceReader open(Engine engine, InputFile file, List<Field> wanted) {
        Map<String, CsvColumn> byName = new LinkedHashMap<>();
        columns.forEach(column -> byName.put(column.field().getName(), column));
        return TextPieces.open(engine, new TextFile(file, format.charset()), reader -> {
            CsvHeader header =
                    HeaderReader.read(reader, format.layout(), knownNames(format, options, file, byName.keySet()));
            CaseInsensitiveNames canonical = new CaseInsensitiveNames(List.of(header.names()), byName.keySet());
            Map<String, Integer> places = new LinkedHashMap<>();
            header.names().forEach(name -> places.put(canonical.of(name), places.size()));
            List<String> names = wanted.stream().map(Field::getName).toList();
            if (!options.union() && !places.isEmpty()) {
                requireColumns(file, places.keySet(), options.declared() != null ? names : byName.keySet());
            }
            return new CsvParser(
                    format.values(),
                    header,
                    names.stream().map(name -> requireNonNull(byName.get(name))).toList(),
                    names.stream()
                            .mapToInt(name -> places.getOrDefault(name, CsvParser.ABSENT))
                            .toArray());
        });
    }

    private void requireColumns(InputFile file, Set<String> found, Collection<String> expected) {
        boolean isDeclared = options.declared() != null;
        for (String name : expected) {
            if (!found.contains(name)) {
                throw new DatasetException(
                        "Column \"" + name + "\" is in " + (isDeclared ? "the declared schema" : firstPath)
                                + " but not in " + file.path() + ", which has " + found + ". " + PartitionColumns.REMEDY
                                + " For files without a header, use header(false) or --no-header."
                                + " To leave out a file, choose the others with a glob such as *.csv.");
            }
        }
        for (String name : isDeclared ? Set.<String>of() : found) {
            if (!expected.contains(name)) {
                throw new DatasetException("Column \"" + name + "\" is in " + file.path() + " but not in " + firstPath
                        + ". " + PartitionColumns.REMEDY);
            }
        }
    }
}
