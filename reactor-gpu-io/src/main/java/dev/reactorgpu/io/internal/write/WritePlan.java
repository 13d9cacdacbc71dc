package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.hive.KeyText;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Which columns of the incoming tables are keys, and how the others are stored. Thread-safe. */
public final class WritePlan {
    /**
     * Rows this wide are encoded on the host, so their bucket batches keep text as lists of bytes. cuDF asks the device for the size
     * of a text column each time, and with a wait for every bucket batch that was a quarter of the streams' time.
     */
    private static final long WIDE_ROW_BYTES = 512;

    public final Schema input;
    public final int[] keyColumns;
    public final int[] dataColumns;
    public final Schema keys;
    /** The stored columns as the tables have them. */
    public final Schema data;
    /** The same, with lists of bytes in place of text. */
    final Schema dataAsLists;
    /** The stored columns as the files have them, which may allow or forbid nulls as an existing dataset does. */
    public final Schema stored;

    WritePlan(Schema input, List<String> keyNames, UnaryOperator<Schema> adapt) {
        this.input = input;
        keyColumns =
                keyNames.stream().mapToInt(name -> Types.indexOf(input, name)).toArray();
        dataColumns = IntStream.range(0, input.getFields().size())
                .filter(column ->
                        !keyNames.contains(input.getFields().get(column).getName()))
                .toArray();
        if (input.getFields().isEmpty()) {
            throw new DatasetException("Cannot write the input, in which no columns were found.");
        } else if (dataColumns.length == 0) {
            throw new DatasetException("No column is left for the files once the partition columns " + keyNames
                    + " are in the folders' names.");
        }
        keys = Types.select(input, keyColumns);
        keys.getFields().forEach(KeyText::requireSpellable);
        data = Types.select(input, dataColumns);
        Field oneByte = Field.nullable("element", new ArrowType.Int(8, false));
        dataAsLists = new Schema(data.getFields().stream()
                .map(field ->
                        Layout.of(field).equals(Layout.BYTES) ? Types.list(field.getName(), true, oneByte) : field)
                .toList());
        stored = adapt.apply(data);
    }

    /** Whether rows of this size keep their text as lists of bytes while they are buffered. */
    public static boolean areWide(long bytes, long rows) {
        return bytes >= WIDE_ROW_BYTES * rows;
    }

    /** A view of a stored column on the host in which a list that stands for text is text again. */
    public HostColumn asStored(int column, HostColumn values) {
        if (values.layout().kind() != Layout.Kind.LIST
                || !Layout.of(data.getFields().get(column)).equals(Layout.BYTES)) {
            return values;
        }
        return new HostColumn(
                Layout.BYTES,
                values.length(),
                values.nullCount(),
                values.validity(),
                values.offsets(),
                values.child(0).data(),
                List.of());
    }

    void requireSameSchema(Schema other) {
        List<Field> first = input.getFields();
        List<Field> later = other.getFields();
        if (first.equals(later)) {
            return;
        }
        for (int i = 0; i < Math.max(first.size(), later.size()); i++) {
            if (!describe(first, i).equals(describe(later, i))) {
                throw new DatasetException("The tables of one write must have one schema, but column " + (i + 1)
                        + " was " + describe(first, i) + " and is now " + describe(later, i) + ".");
            }
        }
    }

    private static String describe(List<Field> fields, int index) {
        return index < fields.size()
                ? "\"" + fields.get(index).getName() + "\" " + Types.describe(fields.get(index))
                : "absent";
    }
}
