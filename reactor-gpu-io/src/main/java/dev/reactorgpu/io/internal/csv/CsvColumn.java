package dev.reactorgpu.io.internal.csv;

import dev.reactorgpu.io.internal.cell.CellParser;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * A column of a dataset, and how its cells are read.
 *
 * @param spelling null for the plain one
 */
record CsvColumn(Field field, boolean inferred, @Nullable Spelling spelling) {
    boolean isText() {
        return field.getType() instanceof ArrowType.Utf8;
    }

    /** Fails if text cannot hold the type. */
    CellParser parser() {
        return inferred ? CellParser.lossless(field) : CellParser.of(field);
    }
}
