package dev.reactorgpu.io.internal.stream;

import dev.reactorgpu.testing.Values;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Streams as Arrow's own reader and writer see them. */
public final class Ipc {
    public record Content(Schema schema, List<List<Object>> rows) {}

    private Ipc() {}

    /** A stream with the rows in each of its batches. */
    public static byte[] write(Schema schema, List<List<Object>> rows, int batches) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (BufferAllocator allocator = new RootAllocator();
                VectorSchemaRoot root = Values.toArrow(schema, rows, allocator);
                ArrowStreamWriter writer = new ArrowStreamWriter(root, null, bytes)) {
            writer.start();
            for (int i = 0; i < batches; i++) {
                writer.writeBatch();
            }
        }
        return bytes.toByteArray();
    }

    public static Content read(byte[] stream) throws IOException {
        try (BufferAllocator allocator = new RootAllocator();
                ArrowStreamReader reader = new ArrowStreamReader(new ByteArrayInputStream(stream), allocator)) {
            List<List<Object>> rows = new ArrayList<>();
            while (reader.loadNextBatch()) {
                rows.addAll(Values.fromArrow(reader.getVectorSchemaRoot()));
            }
            return new Content(reader.getVectorSchemaRoot().getSchema(), rows);
        }
    }

    /** A body as it might arrive. */
    public static Flux<byte[]> chunks(byte[] body, int size) {
        return Flux.range(0, (body.length + size - 1) / size)
                .map(i -> Arrays.copyOfRange(body, i * size, Math.min(body.length, (i + 1) * size)));
    }

    public static List<List<Object>> numbers(int count) {
        return LongStream.range(0, count).mapToObj(List::<Object>of).toList();
    }
}
