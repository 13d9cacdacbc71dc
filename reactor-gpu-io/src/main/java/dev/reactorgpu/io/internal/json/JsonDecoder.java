package dev.reactorgpu.io.internal.json;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.cell.JsonColumn;
import dev.reactorgpu.io.internal.stream.BodyOptions;
import dev.reactorgpu.io.internal.stream.InvalidInputException;
import dev.reactorgpu.io.internal.stream.SizeLimit;
import dev.reactorgpu.io.internal.stream.TableDecoder;
import dev.reactorgpu.io.internal.text.TextReader;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongConsumer;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.OutOfMemoryException;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Makes tables of the blocks of a body of JSON lines, on the host. Undeclared columns are inferred from the first block that has a row. */
final class JsonDecoder implements TableDecoder<byte[]> {
    private static final long LARGEST_TABLE = 16 * Sizes.MIB;

    private final SizeLimit limit;
    private final LongConsumer total;
    private final BufferAllocator allocator;
    private @Nullable Schema schema;
    private @Nullable JsonColumn row;
    private ByteBuffer unread = ByteBuffer.allocate(0);
    private long linesRead;

    JsonDecoder(BodyOptions options, BufferAllocator allocator) {
        this.allocator = allocator;
        limit = options.batchLimit();
        total = options.totalLimit().counter("Once it is parsed, the body");
        Schema declared = options.declared();
        if (declared != null) {
            start(declared.getFields(), false);
        }
    }

    private void start(List<Field> fields, boolean inferred) {
        schema = new Schema(fields);
        row = JsonColumn.row(fields, fields, inferred, name -> inferred);
    }

    @Override
    public void accept(byte[] block) {
        unread = ByteBuffer.wrap(block).position(linesRead == 0 ? TextReader.byteOrderMarkBytes(block) : 0);
        if (row == null) {
            infer(new Lines(unread.slice(), linesRead));
        }
    }

    private void infer(Lines sample) {
        JsonInference rows = JsonInference.ofRows();
        try {
            if (JsonLine.forEach(sample, rows::add) > 0) {
                List<Field> columns = rows.columns();
                if (columns.isEmpty()) {
                    throw new InvalidInputException("The body's first lines have no keys to infer columns from.");
                }
                start(columns, true);
            }
        } catch (DatasetException tooManyKeys) {
            throw new InvalidInputException(String.valueOf(tooManyKeys.getMessage()), tooManyKeys);
        }
    }

    @Override
    public @Nullable HostTable next() {
        while (unread.hasRemaining()) {
            Lines lines = take(row == null ? 0 : row.size());
            HostTable table = row == null ? null : parse(lines, row);
            if (table != null) {
                return table;
            }
        }
        return null;
    }

    /** The lines of one table. A missing value takes no text but a place in its column, and a column's buffers grow by doubling. */
    private Lines take(int cellsInLine) {
        int start = unread.position();
        long linesBefore = linesRead;
        long room = Math.min(LARGEST_TABLE, limit.bytes() / 8);
        while (unread.hasRemaining()) {
            if (unread.get() == '\n') {
                linesRead++;
                if (unread.position() - start + (linesRead - linesBefore) * cellsInLine * Long.BYTES >= room) {
                    break;
                }
            }
        }
        return new Lines(unread.slice(start, unread.position() - start), linesBefore);
    }

    /** Null for blank lines. One line of many empty objects can stand for a huge table, so the parser's memory has a limit. */
    private @Nullable HostTable parse(Lines lines, JsonColumn columns) {
        try (BufferAllocator limited = Buffers.newAllocator(AllocationListener.NOOP, limit.bytes());
                HostTable table = parse(lines, columns, limited)) {
            total.accept(table.columns().stream()
                    .mapToLong(column -> column.bytes(0, table.rows()))
                    .sum());
            return table.rows() == 0
                    ? null
                    : RowCopier.copy(List.of(table), all -> RowRanges.of(0, all.rows()), allocator);
        }
    }

    private HostTable parse(Lines lines, JsonColumn columns, BufferAllocator limited) {
        try {
            return HostJson.parse(lines, columns, limited);
        } catch (OutOfMemoryException e) {
            throw limit.exceededBy("The table that begins at line " + (lines.linesBefore + 1));
        }
    }

    @Override
    public @Nullable Schema schema() {
        return schema;
    }

    @Override
    public void close() {}

    private record Lines(ByteBuffer text, long linesBefore) implements JsonOrigin {
        @Override
        public RuntimeException fault(long line, @Nullable String column, String problem) {
            return new InvalidInputException("Cannot read the body, line " + (linesBefore + line)
                    + (column == null ? "" : ", column \"" + column + "\"") + ": " + problem);
        }

        @Override
        public String encodingAdvice() {
            return "UTF-8. Send the body in that encoding, without compression.";
        }

        @Override
        public String inferenceAdvice(boolean nested) {
            return "Give the first line every key with a value of its widest type, or have the application declare"
                    + " the columns with TableBody.schema().";
        }
    }
}
