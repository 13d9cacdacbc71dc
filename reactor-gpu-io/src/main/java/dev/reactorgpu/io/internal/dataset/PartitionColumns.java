package dev.reactorgpu.io.internal.dataset;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.hive.KeyText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** The columns that the folders of a dataset's files spell. */
public final class PartitionColumns {
    /** For files that disagree about their columns, in their folders or inside. */
    public static final String REMEDY =
            "Use unionSchemas() or --union-schemas to fill gaps with nulls and to widen types.";

    private final List<InputFile> files;
    private final Map<String, ArrowType> declaredTypes;
    /** The values of each key that are not null. */
    private final Map<String, Set<String>> keyValues = new LinkedHashMap<>();

    /** Fails if a declared key is in no folder, or if the files have different keys and must not. */
    public PartitionColumns(List<InputFile> files, Map<String, ArrowType> declaredTypes, boolean keysMayDiffer) {
        this.files = files;
        this.declaredTypes = declaredTypes;
        for (InputFile file : files) {
            InputFile first = files.get(0);
            if (!keysMayDiffer && !file.keys().keySet().equals(first.keys().keySet())) {
                throw new DatasetException(
                        "The partition columns are " + file.keys().keySet() + " in " + file.path() + " but "
                                + first.keys().keySet() + " in " + first.path() + ". " + REMEDY);
            }
            file.keys().forEach((key, value) -> {
                Set<String> seen = keyValues.computeIfAbsent(key, unused -> new HashSet<>());
                if (value != null) {
                    seen.add(value);
                }
            });
        }
        for (String key : declaredTypes.keySet()) {
            if (!files.isEmpty() && !keyValues.containsKey(key)) {
                throw new DatasetException("A type is declared for partition column \"" + key
                        + "\", but the folders have only " + keyValues.keySet() + ".");
            }
        }
    }

    /** Whether any file's folders spell this column. */
    public static boolean isKey(List<InputFile> files, String column) {
        return files.stream().anyMatch(file -> file.keys().containsKey(column));
    }

    /**
     * Adds the keys that the files do not store. Those that their writer recorded get their type and place back, and the others go last.
     *
     * @param positions of each recorded key, among all the columns
     */
    public Schema addTo(List<Field> stored, List<Field> recorded, List<Integer> positions) {
        List<Field> fields = new ArrayList<>(stored);
        TreeMap<Integer, Field> placed = new TreeMap<>();
        List<Field> appended = new ArrayList<>();
        keyValues.forEach((name, values) -> {
            int known = Types.find(recorded, name);
            ArrowType declared = declaredTypes.get(name);
            if (Types.find(fields, name) >= 0) {
                return;
            } else if (known < 0) {
                appended.add(Field.nullable(name, declared != null ? declared : KeyText.infer(values)));
                return;
            }
            Field key = declared != null ? Field.nullable(name, declared) : recorded.get(known);
            // An append may have brought a null, and a write without rows uses the folder of nulls.
            boolean nulls = files.stream()
                    .anyMatch(file -> KeyText.isNull(key.getType(), file.keys().get(name)));
            placed.put(positions.get(known), Types.nullable(key, key.isNullable() || nulls));
        });
        placed.forEach((position, key) -> fields.add((int) Sizes.clamp(position, 0, fields.size()), key));
        fields.addAll(appended);
        return new Schema(fields);
    }
}
