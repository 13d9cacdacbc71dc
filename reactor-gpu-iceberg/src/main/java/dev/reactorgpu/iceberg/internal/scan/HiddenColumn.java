package dev.reactorgpu.iceberg.internal.scan;

import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.ContentFile;
import org.jspecify.annotations.Nullable;

/**
 * A column that a plan reads beside the table's own.
 *
 * @param constant gives an int64 for the rows of a file that does not store the column
 */
public record HiddenColumn(Field field, Function<ContentFile<?>, @Nullable Long> constant) {
    /** One that no file stores. */
    public static HiddenColumn ofFile(String name, Function<ContentFile<?>, @Nullable Long> constant) {
        return new HiddenColumn(Field.nullable(name, new ArrowType.Int(Long.SIZE, true)), constant);
    }

    /** One that is found by its field id. */
    public static HiddenColumn stored(Field field) {
        return new HiddenColumn(field, file -> null);
    }

    /** A name like this one that no column of the table has. */
    public static String name(TableVersion version, String wanted) {
        String name = "$" + wanted;
        return version.schema().asStruct().field(name) == null ? name : name(version, name);
    }

    /** The name under which any scan of the version can read each row's position in its file. */
    public static String position(TableVersion version) {
        return name(version, "position");
    }
}
