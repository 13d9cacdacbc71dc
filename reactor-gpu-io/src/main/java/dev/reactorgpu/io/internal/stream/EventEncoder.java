package dev.reactorgpu.io.internal.stream;

import org.apache.arrow.vector.types.pojo.Schema;

/** A server-sent event for each row. JSON escapes both characters that end an event's line, so no value or name can forge one. */
public final class EventEncoder extends TextEncoder {
    @Override
    public byte[] start(Schema schema) {
        return new byte[0];
    }

    @Override
    RowWriter rows(Schema schema) {
        RowWriter lines = JsonText.lines(schema);
        return (columns, row, out) -> {
            out.append("data:");
            lines.write(columns, row, out);
            out.append('\n');
        };
    }

    @Override
    public byte[] end() {
        return new byte[0];
    }
}
