package dev.reactorgpu.io.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.host.HostColumn;
import java.util.HexFormat;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Spells rows as RFC 4180 does. A null is an empty field, and empty text is a pair of quotes. Thread-safe. */
public final class CsvText implements RowWriter {
    /** Some spreadsheets split at commas, semicolons and tabs, whichever the delimiter is. */
    private static final String ALWAYS_QUOTED = "\",;\t\r\n";

    private final List<Field> fields;
    private final char delimiter;
    private final boolean escapeFormulas;
    private final boolean[] quoted = new boolean[256];
    private final ValueWriter[] values;

    /** @param delimiter in ASCII */
    public CsvText(Schema schema, char delimiter, boolean escapeFormulas) {
        this.delimiter = delimiter;
        this.escapeFormulas = escapeFormulas;
        (ALWAYS_QUOTED + delimiter).chars().forEach(special -> quoted[special] = true);
        fields = schema.getFields();
        values = fields.stream().map(field -> writer(field).naming(field)).toArray(ValueWriter[]::new);
    }

    /** The columns' names as a reader will find them. */
    public List<String> names() {
        TextBuffer out = new TextBuffer(false);
        return fields.stream()
                .map(field -> {
                    out.append(field.getName());
                    escapeFormula(0, out);
                    return new String(out.cut(0), UTF_8);
                })
                .toList();
    }

    /** The line of the names, or nothing if there are none. */
    public byte[] header() {
        TextBuffer out = new TextBuffer(false);
        List<String> names = names();
        for (int i = 0; i < names.size(); i++) {
            int start = out.size();
            out.append(names.get(i));
            quote(start, out);
            out.append(i + 1 < fields.size() ? String.valueOf(delimiter) : "\r\n");
        }
        return out.cut(0);
    }

    @Override
    public void write(List<HostColumn> columns, int row, TextBuffer out) {
        for (int i = 0; i < values.length; i++) {
            if (i > 0) {
                out.append(delimiter);
            }
            HostColumn column = columns.get(i);
            if (!column.isNull(row)) {
                int start = out.size();
                values[i].write(column, row, out);
                quote(start, out);
            }
        }
        out.append('\r');
        out.append('\n');
    }

    private ValueWriter writer(Field field) {
        return switch (field.getType().getTypeID()) {
            case Utf8 ->
                (column, row, out) -> {
                    int start = out.size();
                    out.appendText(column, row);
                    escapeFormula(start, out);
                };
            // Base64 can begin with a plus sign.
            case Binary, FixedSizeBinary ->
                (column, row, out) -> out.append(HexFormat.of().formatHex(column.getBytes(row)));
            case List, Map, Struct, Null -> JsonText.of(field);
            default -> ScalarText.of(field);
        };
    }

    private void escapeFormula(int start, TextBuffer out) {
        if (escapeFormulas && looksLikeFormula(start, out)) {
            byte[] text = out.cut(start);
            out.append('\'');
            out.append(text);
        }
    }

    private static boolean looksLikeFormula(int start, TextBuffer out) {
        int first = start;
        while (first < out.size() && out.at(first) == ' ') {
            first++;
        }
        return first < out.size()
                && switch (out.at(first)) {
                    case '=', '+', '-', '@' -> true;
                    case '\t', '\r', '\n' -> first == start;
                    default -> false;
                };
    }

    private void quote(int start, TextBuffer out) {
        if (out.size() > start && !out.hasAny(start, quoted)) {
            return;
        }
        byte[] text = out.cut(start);
        out.append('"');
        for (byte each : text) {
            out.append((char) each);
            if (each == '"') {
                out.append('"');
            }
        }
        out.append('"');
    }
}
