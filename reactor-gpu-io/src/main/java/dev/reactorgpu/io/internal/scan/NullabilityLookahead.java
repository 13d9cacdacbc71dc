package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.hive.HivePath;
import dev.reactorgpu.io.internal.journal.DataFileNames;
import dev.reactorgpu.io.internal.parquet.ParquetFormat;
import dev.reactorgpu.io.internal.storage.Locations;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.RowGroup;

/**
 * Makes room in the first file's schema for what writers leave to chance: whether a column allows nulls, and the type of one that
 * has only nulls. The schema is fixed before any row is read, so this looks ahead at the other footers.
 */
final class NullabilityLookahead {
    /** With more files than this, allowing nulls everywhere is cheaper than learning where there are any. */
    private static final int MOST_FOOTERS = 1000;

    private NullabilityLookahead() {}

    /** Takes the first file's fields, and changes only those that are read. */
    static List<Field> allow(List<Field> fields, List<InputFile> files, Predicate<Field> isRead, FooterReader reader) {
        if (fields.stream().filter(isRead).noneMatch(field -> forbidsNulls(field) || lacksType(field))) {
            return fields;
        }
        List<InputFile> others = files.stream()
                .skip(1)
                .filter(file -> !isSameDatasetOfOurs(file, files.get(0)))
                .toList();
        List<Field> result = others.size() <= MOST_FOOTERS
                ? fields
                : fields.stream().map(NullabilityLookahead::allowingNulls).toList();
        int end = Math.min(others.size(), MOST_FOOTERS);
        int step = FooterReader.atOnce(files);
        for (int from = 0;
                from < end && result.stream().filter(isRead).anyMatch(field -> forbidsNulls(field) || lacksType(field));
                from += step) {
            List<InputFile> some = others.subList(from, Math.min(end, from + step));
            for (Optional<Footer> footer : reader.tryReadAll(some)) {
                result = footer.isEmpty()
                        ? result
                        : merge(result, footer.get().columns(), footer.get().metadata().row_groups);
            }
        }
        return Types.normalize(new Schema(result)).getFields();
    }

    /** Our sink holds every write to the schema that its dataset has. */
    private static boolean isSameDatasetOfOurs(InputFile file, InputFile first) {
        return DataFileNames.isOurs(file.stored().name(), ParquetFormat.INSTANCE)
                && DataFileNames.isOurs(first.stored().name(), ParquetFormat.INSTANCE)
                && rootOf(file).equals(rootOf(first));
    }

    private static String rootOf(InputFile file) {
        return HivePath.datasetRoot(Locations.parent(file.path()));
    }

    /** A map's entries and keys are never null. */
    private static boolean forbidsNulls(Field field) {
        List<Field> inner = field.getType() instanceof ArrowType.Map
                ? field.getChildren().get(0).getChildren().subList(1, 2)
                : field.getChildren();
        return !field.isNullable() || inner.stream().anyMatch(NullabilityLookahead::forbidsNulls);
    }

    private static boolean lacksType(Field field) {
        return field.getType() instanceof ArrowType.Null
                || field.getChildren().stream().anyMatch(NullabilityLookahead::lacksType);
    }

    private static Field allowingNulls(Field field) {
        return with(
                field,
                true,
                field.getChildren().stream()
                        .map(NullabilityLookahead::allowingNulls)
                        .toList());
    }

    private static Field with(Field field, boolean nullable, List<Field> children) {
        return new Field(field.getName(), Types.nullable(field, nullable).getFieldType(), children);
    }

    private static List<Field> merge(List<Field> fields, List<ParquetField> nodes, List<RowGroup> groups) {
        Map<String, ParquetField> byName =
                nodes.stream().collect(Collectors.toMap(node -> node.field().getName(), node -> node));
        return fields.stream()
                .map(field -> {
                    ParquetField node = byName.get(field.getName());
                    if (node == null) {
                        return field;
                    } else if (field.getType() instanceof ArrowType.Null) {
                        return Types.nullable(node.field(), true);
                    }
                    boolean nullable = field.isNullable() || (node.field().isNullable() && mayHaveNulls(node, groups));
                    return with(field, nullable, merge(field.getChildren(), node.children(), groups));
                })
                .toList();
    }

    private static boolean mayHaveNulls(ParquetField node, List<RowGroup> groups) {
        return node.field().getType() instanceof ArrowType.Null
                || groups.stream()
                        .anyMatch(group ->
                                group.num_rows > 0 && !node.leaves().allMatch(leaf -> Footer.hasNoNulls(group, leaf)));
    }
}
