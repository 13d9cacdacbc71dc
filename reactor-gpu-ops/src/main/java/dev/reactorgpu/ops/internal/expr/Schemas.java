package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Schemas as lists of named columns. */
public final class Schemas {
    private static final int GUESSED_WIDTH = 24;

    private Schemas() {}

    public static List<String> names(Schema schema) {
        return schema.getFields().stream().map(Field::getName).toList();
    }

    public static boolean has(Schema schema, String name) {
        return Types.find(schema.getFields(), name) >= 0;
    }

    public static Field field(Schema schema, String name) {
        return schema.getFields().get(Types.indexOf(schema, name));
    }

    public static Schema select(Schema schema, Collection<String> names) {
        return new Schema(names.stream().map(name -> field(schema, name)).toList());
    }

    public static Schema concat(Schema left, Schema right) {
        return new Schema(Stream.concat(left.getFields().stream(), right.getFields().stream())
                .toList());
    }

    public static Schema nullable(Schema schema) {
        return new Schema(schema.getFields().stream()
                .map(field -> Types.nullable(field, true))
                .toList());
    }

    public static void requireUniqueNames(Schema schema) {
        Set<String> seen = new HashSet<>();
        for (String name : names(schema)) {
            if (!seen.add(name)) {
                throw new GpuException("Column \"" + name + "\" would appear twice. Give one of them another name.");
            }
        }
    }

    /** The bytes of a value, with a guess for one whose size varies. */
    public static int width(Field field) {
        int width = Layout.of(field).width();
        return width > 0 ? width : GUESSED_WIDTH;
    }

    public static long rowBytes(Schema schema) {
        return schema.getFields().stream().mapToLong(Schemas::width).sum();
    }

    public static String describe(Schema schema) {
        return schema.getFields().stream()
                .map(field -> field.getName() + ":" + Types.describe(field) + (field.isNullable() ? "" : " not null"))
                .collect(Collectors.joining(", ", "[", "]"));
    }
}
