package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.internal.dataset.CaseInsensitiveNames;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.PartitionColumns;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.KeyMetadata;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.metadata.SourceMetadata;
import dev.reactorgpu.io.internal.union.SchemaUnion;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Works out a dataset's columns from its first footer, or from all of them, and from its paths. */
final class SchemaResolver {
    private SchemaResolver() {}

    static Schema resolve(
            ParquetScanSpec spec, List<InputFile> files, @Nullable Footer firstIfAny, FooterReader reader) {
        PartitionColumns keys = new PartitionColumns(files, spec.keyTypes(), spec.union() || spec.declared() != null);
        if (spec.declared() != null) {
            return spec.declared();
        }
        Footer first = requireNonNull(firstIfAny);
        Set<String> asked = Stream.concat(
                        Stream.ofNullable(spec.columns()).flatMap(List::stream),
                        spec.filter().and(spec.pruning()).columns())
                .collect(Collectors.toCollection(LinkedHashSet::new));
        Set<String> folded = asked.stream().map(CaseInsensitiveNames::fold).collect(Collectors.toSet());
        Predicate<Field> isRead =
                field -> spec.columns() == null || folded.contains(CaseInsensitiveNames.fold(field.getName()));
        List<Field> stored = spec.union()
                ? union(files, isRead, asked, reader)
                : NullabilityLookahead.allow(ParquetField.fields(first.columns()), files, isRead, reader);
        Supplier<Optional<Footer>> last =
                () -> files.size() == 1 ? Optional.of(first) : reader.tryRead(files.get(files.size() - 1));
        List<Field> fields = SourceMetadata.attach(stored, first, last);
        KeyMetadata ours = KeyMetadata.read(first);
        return keys.addTo(fields, ours.keys(), ours.positions());
    }

    /** Columns that nobody reads may conflict. */
    private static List<Field> union(
            List<InputFile> files, Predicate<Field> isRead, Set<String> asked, FooterReader reader) {
        Map<List<Field>, SchemaUnion.FileFields> distinct = new LinkedHashMap<>();
        int step = FooterReader.atOnce(files);
        for (int from = 0; from < files.size(); from += step) {
            List<InputFile> some = files.subList(from, Math.min(files.size(), from + step));
            for (Footer footer : reader.readAll(some)) {
                List<Field> fields = ParquetField.fields(footer.columns()).stream()
                        .filter(isRead)
                        .toList();
                distinct.putIfAbsent(
                        fields, new SchemaUnion.FileFields(footer.file().path(), fields));
            }
        }
        return SchemaUnion.of(List.copyOf(distinct.values()), asked);
    }
}
