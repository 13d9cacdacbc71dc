package dev.reactorgpu.io.internal.union;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.internal.dataset.CaseInsensitiveNames;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** The columns of all files, with types that hold the values of each. */
public final class SchemaUnion {
    /** The fields of one file, or of one of its structs. */
    public record FileFields(String file, List<Field> fields) {}

    private record FileField(String file, Field field) {}

    private SchemaUnion() {}

    /**
     * A field that some file lacks becomes nullable.
     *
     * @param asked the names that the user has spelled
     */
    public static List<Field> of(List<FileFields> files, Collection<String> asked) {
        return union(files, asked, "");
    }

    private static List<Field> union(List<FileFields> files, Collection<String> asked, String parent) {
        CaseInsensitiveNames canonical = new CaseInsensitiveNames(
                files.stream()
                        .map(file -> file.fields.stream().map(Field::getName).toList())
                        .toList(),
                asked);
        Map<String, List<FileField>> byName = new LinkedHashMap<>();
        for (FileFields file : files) {
            for (Field field : file.fields) {
                byName.computeIfAbsent(canonical.of(field.getName()), name -> new ArrayList<>())
                        .add(new FileField(file.file, field));
            }
        }
        List<Field> result = new ArrayList<>();
        byName.forEach((name, found) -> result.add(merge(name, found, found.size() < files.size(), parent + name)));
        return result;
    }

    private static Field merge(String name, List<FileField> found, boolean hasGaps, String path) {
        boolean nullable = hasGaps || found.stream().anyMatch(each -> each.field.isNullable());
        List<FileField> typed = found.stream()
                .filter(each -> !(each.field.getType() instanceof ArrowType.Null))
                .toList();
        Field merged = (typed.isEmpty() ? found : typed).get(0).field;
        for (FileField next : typed) {
            ArrowType type = Widening.common(merged.getType(), UtcTimestamps.typeBeside(next.field, merged));
            if (type == null) {
                throw new DatasetException(
                        "Column \"" + path + "\" is " + Types.describe(next.field) + " in " + next.file + " but "
                                + Types.describe(merged) + " in the files before it, and no type holds both exactly.");
            }
            merged = new Field(name, new FieldType(nullable, type, null, merged.getMetadata()), merged.getChildren());
        }
        List<FileFields> children = typed.stream()
                .map(each -> new FileFields(each.file, each.field.getChildren()))
                .toList();
        return new Field(
                name,
                new FieldType(nullable, merged.getType(), null, merged.getMetadata()),
                union(children, List.of(), path + "."));
    }
}
