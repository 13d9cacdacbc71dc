package dev.reactorgpu.io.internal.block;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.io.internal.stream.RowWriter;
import dev.reactorgpu.io.internal.stream.TextBuffer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;

/** Writes files that have a line for each row. */
final class TextWriter implements BlockWriter {
    private static final int CHUNK_BYTES = 128 << 10;

    private final byte[] header;
    private final RowWriter lines;
    private final TextCodec codec;

    TextWriter(byte[] header, RowWriter lines, TextCodec codec) {
        this.header = header;
        this.lines = lines;
        this.codec = codec;
    }

    @Override
    public byte[] header() throws IOException {
        return header.length == 0 ? header : compress(header);
    }

    @Override
    public void write(List<Rows> rows, OutputStream out) throws IOException {
        TextBuffer text = new TextBuffer(false);
        try (OutputStream compressed = codec.compressing(out)) {
            for (Rows some : rows) {
                List<HostColumn> columns = some.table().columns();
                for (int row = some.from(); row < some.to(); row++) {
                    lines.write(columns, row, text);
                    if (text.size() >= CHUNK_BYTES) {
                        text.drainTo(compressed);
                    }
                }
            }
            text.drainTo(compressed);
        }
    }

    /** A compressed file needs one stream, even if it has no text. */
    @Override
    public Trailer newTrailer() {
        return new Trailer() {
            private boolean empty = header.length == 0;

            @Override
            public void add(ArrowBuf block, long offset) {
                empty = false;
            }

            @Override
            public long sizeWithAnother() {
                return 0;
            }

            @Override
            public byte[] bytes() throws IOException {
                return empty ? compress(header) : new byte[0];
            }
        };
    }

    private byte[] compress(byte[] text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream compressed = codec.compressing(bytes)) {
            compressed.write(text);
        }
        return bytes.toByteArray();
    }
}
