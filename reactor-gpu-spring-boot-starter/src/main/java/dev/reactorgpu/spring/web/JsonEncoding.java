package dev.reactorgpu.spring.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.Row;
import org.apache.arrow.vector.types.pojo.Schema;

/** An object for each row, as lines or as one array. */
final class JsonEncoding extends TextEncoding {
    private final boolean array;
    private boolean firstRow = true;

    private JsonEncoding(boolean array) {
        this.array = array;
    }

    static Encoding lines() {
        return new JsonEncoding(false);
    }

    static Encoding array() {
        return new JsonEncoding(true);
    }

    @Override
    public byte[] start(Schema schema) {
        return (array ? "[" : "").getBytes(UTF_8);
    }

    @Override
    void append(Row row, StringBuilder text) {
        if (array && !firstRow) {
            text.append(',');
        }
        firstRow = false;
        text.append(ValueText.json(row));
        if (!array) {
            text.append('\n');
        }
    }

    @Override
    public byte[] end() {
        return (array ? "]" : "").getBytes(UTF_8);
    }
}
