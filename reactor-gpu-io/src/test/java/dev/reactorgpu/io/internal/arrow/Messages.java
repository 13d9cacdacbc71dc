package dev.reactorgpu.io.internal.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.Values;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.compression.NoCompressionCodec;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowDictionaryBatch;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes an Arrow stream message by message. Its record batches have one column. */
final class Messages {
    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final WriteChannel out = new WriteChannel(Channels.newChannel(bytes));
    private final BufferAllocator allocator;
    private CompressionCodec codec = NoCompressionCodec.INSTANCE;

    Messages(BufferAllocator allocator, Field... columns) throws IOException {
        this.allocator = allocator;
        MessageSerializer.serialize(out, new Schema(List.of(columns)));
    }

    /** A column with int32 indices into the one dictionary. */
    static Field encoded(String name, ArrowType values) {
        return new Field(name, new FieldType(true, values, new DictionaryEncoding(0, false, null)), List.of());
    }

    Messages compressed(CompressionCodec codec) {
        this.codec = codec;
        return this;
    }

    Messages dictionary(List<String> entries, boolean isDelta) throws IOException {
        try (ArrowDictionaryBatch batch = new ArrowDictionaryBatch(0, unload(Fields.STRING, entries), isDelta)) {
            MessageSerializer.serialize(out, batch);
        }
        return this;
    }

    Messages batch(ArrowType type, List<?> values) throws IOException {
        try (ArrowRecordBatch batch = unload(type, values)) {
            MessageSerializer.serialize(out, batch);
        }
        return this;
    }

    Messages views(List<String> values) throws IOException {
        try (ViewVarCharVector views = new ViewVarCharVector("values", allocator)) {
            for (int row = 0; row < values.size(); row++) {
                views.setSafe(row, values.get(row).getBytes(UTF_8));
            }
            views.setValueCount(values.size());
            try (ArrowRecordBatch batch = new VectorUnloader(VectorSchemaRoot.of(views)).getRecordBatch()) {
                MessageSerializer.serialize(out, batch);
            }
        }
        return this;
    }

    byte[] end() throws IOException {
        ArrowStreamWriter.writeEndOfStream(out, IpcOption.DEFAULT);
        return bytes.toByteArray();
    }

    private ArrowRecordBatch unload(ArrowType type, List<?> values) {
        List<List<Object>> rows =
                values.stream().map(value -> Fields.row((Object) value)).toList();
        try (VectorSchemaRoot root = Values.toArrow(Fields.schema(Fields.field("values", type)), rows, allocator)) {
            return new VectorUnloader(root, true, codec, true).getRecordBatch();
        }
    }
}
