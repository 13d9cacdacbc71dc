package dev.reactorgpu.io.internal.json;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.io.internal.cell.CellParser;
import dev.reactorgpu.io.internal.cell.JsonColumn;
import dev.reactorgpu.io.internal.cell.JsonColumn.Sort;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.HashSet;
import java.util.Set;
import java.util.function.IntFunction;
import org.apache.arrow.memory.BufferAllocator;

/** Turns JSON lines into columns on the host. It names every fault, also of a piece that the device refused. */
@SuppressWarnings("ByteBufferBackingArray") // A line's values lie in an array of its own, from its start.
final class HostJson {
    private static final String TWICE = "the key appears twice in one object.";

    private HostJson() {}

    static HostTable parse(JsonOrigin lines, JsonColumn row, BufferAllocator allocator) {
        try (TableBuilder table = new TableBuilder(row.field().getChildren(), allocator)) {
            return table.build(JsonLine.forEach(lines, line -> appendMembers(line, row, table::column)));
        }
    }

    private static void append(JsonLine line, JsonColumn column, ColumnBuilder out) throws IOException {
        Sort sort = line.sort();
        CellParser parser = column.parser();
        if (sort == null) {
            if (!column.field().isNullable()) {
                throw line.fault("it is null, which the schema does not allow.");
            }
            out.appendNull();
        } else if (parser != null || !column.takes(sort)) {
            ByteBuffer text = line.value();
            if (!column.takes(sort) || !requireNonNull(parser).append(text.array(), 0, text.limit(), out)) {
                throw misfit(line, column, sort, text);
            }
        } else {
            if (column.isStruct()) {
                appendMembers(line, column, out::child);
            } else if (column.isList()) {
                while (line.nextElement()) {
                    append(line, column.child(0), out.child(0));
                }
            } else {
                appendEntries(line, column.child(0), out.child(0));
            }
            out.endRow();
        }
    }

    private static void appendMembers(JsonLine line, JsonColumn struct, IntFunction<ColumnBuilder> out)
            throws IOException {
        boolean[] present = new boolean[struct.children().size()];
        for (String key = line.nextKey(); key != null; key = line.nextKey()) {
            Integer index = struct.keys().get(key);
            if (index == null && struct.inferred()) {
                throw line.fault(
                        "this key is not in the lines from which the columns were inferred. " + line.inferenceAdvice());
            } else if (index == null || index == JsonColumn.NOT_READ) {
                line.skipValue();
            } else if (present[index]) {
                throw line.fault(TWICE);
            } else {
                present[index] = true;
                append(line, struct.child(index), out.apply(index));
            }
        }
        for (int i = 0; i < present.length; i++) {
            if (!present[i] && !struct.child(i).field().isNullable()) {
                throw line.faultOfKey(
                        struct.child(i).field().getName(), "the key is missing, but the schema allows no null.");
            } else if (!present[i]) {
                out.apply(i).appendNull();
            }
        }
    }

    private static void appendEntries(JsonLine line, JsonColumn entries, ColumnBuilder out) throws IOException {
        Set<String> keys = new HashSet<>();
        CellParser parser = entries.child(0).parser();
        for (String key = line.nextKey(); key != null; key = line.nextKey()) {
            ByteBuffer text = line.encode(CharBuffer.wrap(key));
            if (!keys.add(key)) {
                throw line.fault(TWICE);
            } else if (parser == null || !parser.append(text.array(), 0, text.limit(), out.child(0))) {
                throw misfit(line, entries.child(0), Sort.STRING, text);
            }
            append(line, entries.child(1), out.child(1));
            out.endRow();
        }
    }

    private static RuntimeException misfit(JsonLine line, JsonColumn column, Sort sort, ByteBuffer text) {
        CellParser parser = column.parser();
        String excerpt = JsonLine.excerpt(text);
        return line.fault((sort == Sort.STRING || sort == Sort.WORD ? "the string \"" + excerpt + "\"" : excerpt)
                + " is not " + (parser != null ? parser.expected() : column.isList() ? "an array" : "an object") + "."
                + (column.inferred() ? " The type was inferred from other lines. " + line.inferenceAdvice() : ""));
    }
}
