package dev.reactorgpu.internal.host;

import dev.reactorgpu.internal.util.Resource;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;

/** Columns of equal length in host memory, which it owns. It may have rows but no columns. */
public record HostTable(int rows, List<HostColumn> columns) implements Resource {
    public static HostTable empty(Schema schema, BufferAllocator allocator) {
        try (TableBuilder builder = new TableBuilder(schema.getFields(), allocator)) {
            return builder.build(0);
        }
    }

    public HostColumn column(int index) {
        return columns.get(index);
    }

    public long bytes() {
        return columns.stream().mapToLong(HostColumn::bytes).sum();
    }

    /** A copy of a row that has no nested value, with nothing for a null. Two are equal if their bits are. */
    public List<Optional<ByteBuffer>> bytesOfRow(int row) {
        return columns.stream()
                .map(column -> column.isNull(row)
                        ? Optional.<ByteBuffer>empty()
                        : Optional.of(ByteBuffer.wrap(column.getBytes(row))))
                .toList();
    }

    /** The buffers of all columns, in the order that {@link Shape} uses. They are borrowed. */
    public List<ArrowBuf> buffers() {
        List<ArrowBuf> buffers = new ArrayList<>();
        columns.forEach(column -> column.forEachBuffer(buffers::add));
        return buffers;
    }

    /** Views of all the bytes of {@link #buffers}, in that order. They are valid for as long as the table is. */
    public List<ByteBuffer> views() {
        return buffers().stream()
                .flatMap(buffer -> Buffers.views(buffer, 0, buffer.capacity()).stream())
                .toList();
    }

    /** Copies the table into one block from the given source. It may block. */
    public HostTable copy(LongFunction<ArrowBuf> memory) {
        HostTable copy = Shape.allocate(rows, Shape.of(this), memory);
        List<ArrowBuf> sources = buffers();
        List<ArrowBuf> targets = copy.buffers();
        for (int i = 0; i < sources.size(); i++) {
            Buffers.copyWhole(sources.get(i), targets.get(i));
        }
        return copy;
    }

    @Override
    public void close() {
        columns.forEach(HostColumn::close);
    }
}
