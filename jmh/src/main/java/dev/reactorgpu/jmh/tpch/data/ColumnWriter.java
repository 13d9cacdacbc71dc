package dev.reactorgpu.jmh.tpch.data;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import org.apache.arrow.memory.ArrowBuf;

/** Makes a table a whole column at a time, each in buffers of its final size. */
final class ColumnWriter implements Resource {
    private static final int STAGED_BYTES = 64 << 10;

    private final int rows;
    private final Engine engine;
    private final ArrowBuf none;
    private final Owned buffers = new Owned();
    private final List<HostColumn> columns = new ArrayList<>();

    ColumnWriter(int rows, Engine engine) {
        this.rows = rows;
        this.engine = engine;
        none = engine.hostAllocator().getEmpty();
    }

    /** The GPU backend reuses these buffers. Fresh memory would take longer to fault in than to fill. */
    private ArrowBuf allocate(long bytes) {
        return buffers.add(engine.transferBuffer(bytes)).slice(0, bytes);
    }

    private static ByteBuffer view(ArrowBuf buffer) {
        return Buffers.view(buffer, 0, Math.toIntExact(buffer.capacity()));
    }

    private ColumnWriter add(Layout layout, ArrowBuf offsets, ArrowBuf data) {
        columns.add(new HostColumn(layout, rows, 0, none, offsets, data, List.of()));
        return this;
    }

    /** For keys, and for money in cents. */
    ColumnWriter longs(IntToLongFunction value) {
        ArrowBuf data = allocate(8L * rows);
        ByteBuffer out = view(data);
        for (int row = 0; row < rows; row++) {
            out.putLong(8 * row, value.applyAsLong(row));
        }
        return add(Layout.fixed(8), none, data);
    }

    /** For small numbers, and for dates in days. */
    ColumnWriter ints(int[] values) {
        ArrowBuf data = allocate(4L * rows);
        view(data).asIntBuffer().put(values);
        return add(Layout.fixed(4), none, data);
    }

    /** Each row has one of the words, by its position. */
    ColumnWriter words(List<String> words, IntUnaryOperator choice) {
        int[] wordStarts = new int[words.size() + 1];
        for (int i = 0; i < words.size(); i++) {
            wordStarts[i + 1] = wordStarts[i] + words.get(i).length();
        }
        Draws.Excerpts excerpts = new Draws.Excerpts(new int[rows], new int[rows]);
        for (int row = 0; row < rows; row++) {
            int word = choice.applyAsInt(row);
            excerpts.starts()[row] = wordStarts[word];
            excerpts.lengths()[row] = wordStarts[word + 1] - wordStarts[word];
        }
        return text(String.join("", words).getBytes(US_ASCII), excerpts);
    }

    /** Short copies are much faster between arrays, so the bytes leave the heap in blocks. */
    ColumnWriter text(byte[] source, Draws.Excerpts excerpts) {
        int[] starts = excerpts.starts();
        int[] lengths = excerpts.lengths();
        int[] ends = new int[rows + 1];
        for (int row = 0; row < rows; row++) {
            ends[row + 1] = Math.addExact(ends[row], lengths[row]);
        }
        ArrowBuf offsets = allocate(4L * ends.length);
        view(offsets).asIntBuffer().put(ends);
        ArrowBuf data = allocate(ends[rows]);
        ByteBuffer out = view(data);
        byte[] staged = new byte[STAGED_BYTES];
        int filled = 0;
        for (int row = 0; row < rows; row++) {
            if (filled + lengths[row] > staged.length) {
                out.put(staged, 0, filled);
                filled = 0;
            }
            System.arraycopy(source, starts[row], staged, filled, lengths[row]);
            filled += lengths[row];
        }
        out.put(staged, 0, filled);
        return add(Layout.BYTES, offsets, data);
    }

    /** Hands the columns to the caller. */
    HostTable finish() {
        return buffers.handOver(new HostTable(rows, columns));
    }

    @Override
    public void close() {
        buffers.close();
    }
}
