package dev.reactorgpu.io.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.reactorgpu.internal.host.NumberCells;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Spells values as JSON. A map is an object, binary is Base64, and a float that is not finite is a string. */
public final class JsonText {
    private static final boolean[] ESCAPED = new boolean[256];
    private static final byte[] NULL = "null".getBytes(UTF_8);

    static {
        Arrays.fill(ESCAPED, 0, ' ', true);
        ESCAPED['"'] = true;
        ESCAPED['\\'] = true;
    }

    private JsonText() {}

    /** An object for each row, on a line of its own. Thread-safe. */
    public static RowWriter lines(Schema schema) {
        RowWriter objects = objects(schema.getFields());
        return (columns, row, out) -> {
            objects.write(columns, row, out);
            out.append('\n');
        };
    }

    static RowWriter objects(List<Field> columns) {
        return objects(columns, field -> of(field).naming(field));
    }

    private static RowWriter objects(List<Field> fields, Function<Field, ValueWriter> writers) {
        ValueWriter[] values = fields.stream().map(writers).toArray(ValueWriter[]::new);
        byte[][] keys = new byte[values.length][];
        Arrays.setAll(
                keys,
                i -> ((i == 0 ? "\"" : ",\"")
                                + new String(JsonStringEncoder.getInstance()
                                        .quoteAsString(fields.get(i).getName()))
                                + "\":")
                        .getBytes(UTF_8));
        return (columns, row, out) -> {
            out.append('{');
            for (int i = 0; i < values.length; i++) {
                out.append(keys[i]);
                values[i].write(columns.get(i), row, out);
            }
            out.append('}');
        };
    }

    static ValueWriter of(Field field) {
        ValueWriter present = present(field);
        return (column, row, out) -> {
            if (column.isNull(row)) {
                out.append(NULL);
            } else {
                present.write(column, row, out);
            }
        };
    }

    private static ValueWriter present(Field field) {
        return switch (field.getType().getTypeID()) {
            case Null -> (column, row, out) -> out.append(NULL);
            case Utf8 -> quoted((column, row, out) -> out.appendText(column, row));
            case Binary, FixedSizeBinary ->
                quoted((column, row, out) -> out.append(Base64.getEncoder().encode(column.getBytes(row))));
            case Date, Time, Timestamp, Duration -> quoted(ScalarText.of(field));
            case FloatingPoint -> floats(ScalarText.of(field));
            case List -> elements('[', of(field.getChildren().get(0)), ']');
            case Map -> elements('{', entries(field.getChildren().get(0).getChildren()), '}');
            case Struct -> {
                RowWriter objects = objects(field.getChildren(), JsonText::of);
                yield (column, row, out) -> objects.write(column.children(), row, out);
            }
            default -> ScalarText.of(field);
        };
    }

    private static ValueWriter floats(ValueWriter plain) {
        ValueWriter quoted = quoted(plain);
        return (column, row, out) ->
                (Double.isFinite(NumberCells.floating(column, row)) ? plain : quoted).write(column, row, out);
    }

    private static ValueWriter elements(char open, ValueWriter element, char close) {
        return (column, row, out) -> {
            out.append(open);
            for (int first = column.offset(row), end = column.offset(row + 1), i = first; i < end; i++) {
                if (i > first) {
                    out.append(',');
                }
                element.write(column.child(0), i, out);
            }
            out.append(close);
        };
    }

    private static ValueWriter entries(List<Field> pair) {
        ValueWriter key = of(pair.get(0));
        ValueWriter quotedKey = quoted(key);
        ValueWriter value = of(pair.get(1));
        return (entries, row, out) -> {
            int start = out.size();
            key.write(entries.child(0), row, out);
            if (out.at(start) != '"') {
                var unused = out.cut(start);
                quotedKey.write(entries.child(0), row, out);
            }
            out.append(':');
            value.write(entries.child(1), row, out);
        };
    }

    private static ValueWriter quoted(ValueWriter plain) {
        return (column, row, out) -> {
            out.append('"');
            int start = out.size();
            plain.write(column, row, out);
            if (out.hasAny(start, ESCAPED)) {
                out.append(JsonStringEncoder.getInstance().quoteAsUTF8(new String(out.cut(start), UTF_8)));
            }
            out.append('"');
        };
    }
}
