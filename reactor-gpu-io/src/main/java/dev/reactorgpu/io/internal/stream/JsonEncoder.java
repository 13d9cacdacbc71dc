package dev.reactorgpu.io.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.apache.arrow.vector.types.pojo.Schema;

/** An object for each row, as lines or as one array. */
public final class JsonEncoder extends TextEncoder {
    private final boolean array;
    private boolean firstRow = true;

    private JsonEncoder(boolean array) {
        this.array = array;
    }

    public static TableEncoder lines() {
        return new JsonEncoder(false);
    }

    public static TableEncoder array() {
        return new JsonEncoder(true);
    }

    @Override
    public byte[] start(Schema schema) {
        return (array ? "[" : "").getBytes(UTF_8);
    }

    @Override
    RowWriter rows(Schema schema) {
        if (!array) {
            return JsonText.lines(schema);
        }
        RowWriter objects = JsonText.objects(schema.getFields());
        return (columns, row, out) -> {
            if (!firstRow) {
                out.append(',');
            }
            firstRow = false;
            objects.write(columns, row, out);
        };
    }

    @Override
    public byte[] end() {
        return (array ? "]" : "").getBytes(UTF_8);
    }
}
