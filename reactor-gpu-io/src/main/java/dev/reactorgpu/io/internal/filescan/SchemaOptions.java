package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.internal.host.Types;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What a user said about the columns of a source.
 *
 * @param declared if set, all columns, with the partition keys
 * @param keyTypes of some partition columns
 * @param columnTypes of some columns, stored or partition keys, whose type would otherwise be inferred
 * @param fromAllRows whether inference reads every row, and not only a sample
 */
public record SchemaOptions(
        boolean union,
        @Nullable Schema declared,
        Map<String, ArrowType> keyTypes,
        Map<String, ArrowType> columnTypes,
        boolean fromAllRows) {
    static final SchemaOptions DEFAULTS = new SchemaOptions(false, null, Map.of(), Map.of(), false);

    public SchemaOptions withUnion() {
        return new SchemaOptions(true, declared, keyTypes, columnTypes, fromAllRows);
    }

    public SchemaOptions withDeclared(Schema schema) {
        return new SchemaOptions(union, schema, keyTypes, columnTypes, fromAllRows);
    }

    public SchemaOptions withKeyType(String column, ArrowType type) {
        return new SchemaOptions(union, declared, plus(keyTypes, column, type), columnTypes, fromAllRows);
    }

    public SchemaOptions withColumnType(String column, ArrowType type) {
        return new SchemaOptions(union, declared, keyTypes, plus(columnTypes, column, type), fromAllRows);
    }

    public SchemaOptions withAllRows() {
        return new SchemaOptions(union, declared, keyTypes, columnTypes, true);
    }

    private static Map<String, ArrowType> plus(Map<String, ArrowType> types, String column, ArrowType type) {
        Schema normal = Types.normalize(new Schema(List.of(Field.nullable(column, type))));
        Map<String, ArrowType> all = new HashMap<>(types);
        all.put(column, normal.getFields().get(0).getType());
        return all;
    }
}
