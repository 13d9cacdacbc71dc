package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.io.internal.schema.Binding;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * Where each column that is read comes from, for all files with one schema.
 *
 * @param stored the columns that the file has
 * @param constants the others: partition keys, and gaps that are filled with nulls
 * @param order for each column that is read, its position among the stored and then the constant columns
 */
record FileLayout(List<Binding> stored, List<Field> constants, int[] order) {
    Schema storedSchema() {
        return new Schema(stored.stream().map(Binding::target).toList());
    }

    List<Binding> leaves() {
        return stored.stream().flatMap(Binding::leaves).toList();
    }
}
