package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.type.ArrowSchemas;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.internal.union.Widening;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** Matches the fields of some rows with a table's, by name, and says how its files store them. */
record StoredColumns(String table) {
    /** By field id. A name may differ in letter case. It refuses a field that the table lacks. */
    Map<Integer, Field> match(List<Field> given, List<NestedField> wanted, String parent) {
        Map<Integer, Field> matched = new HashMap<>();
        for (Field field : given) {
            Field other = matched.put(find(field.getName(), wanted, parent).fieldId(), field);
            if (other != null) {
                throw refusal(parent + field.getName(), "is given twice, also as \"" + other.getName() + "\"");
            }
        }
        return matched;
    }

    NestedField find(String name, List<NestedField> wanted, String parent) {
        List<NestedField> alike = wanted.stream()
                .filter(field -> field.name().equalsIgnoreCase(name))
                .toList();
        return wanted.stream()
                .filter(field -> field.name().equals(name))
                .findFirst()
                .or(() -> alike.size() == 1 ? alike.stream().findFirst() : Optional.empty())
                .orElseThrow(() -> refusal(
                        parent + name,
                        "is not among its columns "
                                + wanted.stream().map(NestedField::name).toList()
                                + ". Drop it, or add it to the table"));
    }

    /** The field with the table's ids and nullability. It refuses values that the table's readers could not take as they are. */
    Field stored(Field given, NestedField wanted, String path) {
        Field target = ArrowSchemas.field(wanted, table);
        if (wanted.type().typeId() == Type.TypeID.GEOMETRY || wanted.type().typeId() == Type.TypeID.GEOGRAPHY) {
            throw refusal(path, "has the type " + wanted.type() + ", which cannot be written");
        } else if (!fits(given, target)) {
            throw mismatch(path, given, wanted);
        }
        List<Field> children = switch (wanted.type().typeId()) {
            case STRUCT ->
                storedFields(given.getChildren(), wanted.type().asStructType().fields(), path + ".");
            case LIST ->
                storedFields(given.getChildren(), wanted.type().asListType().fields(), path + ".");
            case MAP ->
                List.of(Types.struct(
                        "entries",
                        false,
                        storedFields(
                                given.getChildren().get(0).getChildren(),
                                wanted.type().asMapType().fields(),
                                path + ".")));
            default -> List.of();
        };
        ArrowType type = target.getType() instanceof ArrowType.Timestamp || target.getType() instanceof ArrowType.Binary
                ? target.getType()
                : given.getType();
        return new Field(
                given.getName(), new FieldType(target.isNullable(), type, null, target.getMetadata()), children);
    }

    List<Field> storedFields(List<Field> given, List<NestedField> wanted, String parent) {
        Set<Integer> ids = match(given, wanted, parent).keySet();
        for (NestedField field : wanted) {
            // Readers would take a missing field for one that was added later.
            if (!ids.contains(field.fieldId())
                    && (field.isRequired() || field.initialDefault() != null || field.writeDefault() != null)) {
                throw missing(parent + field.name());
            }
        }
        return given.stream()
                .map(field -> stored(field, find(field.getName(), wanted, parent), parent + field.getName()))
                .toList();
    }

    /** Whether the type is the table's, or one that Iceberg promotes to it. */
    static boolean fits(Field given, Field target) {
        ArrowType from = UtcTimestamps.typeBeside(given, target);
        ArrowType to = target.getType();
        if (from instanceof ArrowType.Int narrow && to instanceof ArrowType.Int wide) {
            return narrow.getIsSigned()
                    ? narrow.getBitWidth() <= wide.getBitWidth()
                    : narrow.getBitWidth() < Integer.SIZE;
        } else if (from instanceof ArrowType.Decimal narrow && to instanceof ArrowType.Decimal wide) {
            return narrow.getScale() == wide.getScale() && narrow.getPrecision() <= wide.getPrecision();
        } else if (from instanceof ArrowType.FloatingPoint narrow
                && narrow.getPrecision() == FloatingPointPrecision.SINGLE) {
            return to instanceof ArrowType.FloatingPoint;
        }
        return Widening.isSame(from, to)
                || (from instanceof ArrowType.FixedSizeBinary && to instanceof ArrowType.Binary);
    }

    DatasetException mismatch(String path, Field given, NestedField wanted) {
        return refusal(
                path,
                "is " + Types.describe(given) + " in the rows but " + Types.describe(ArrowSchemas.field(wanted, table))
                        + " in the table. Cast it first");
    }

    DatasetException missing(String path) {
        return refusal(path, "must be given, but the rows lack it");
    }

    private DatasetException refusal(String path, String problem) {
        return new DatasetException(
                "Cannot write to the table " + table + ": column \"" + path + "\" " + problem + ".");
    }
}
