package dev.reactorgpu.io.internal.text;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.filescan.DeviceDecoding;
import dev.reactorgpu.io.internal.filescan.FilePiece;
import dev.reactorgpu.io.internal.filescan.PieceReader;
import java.util.function.Function;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** A file of text as a scan reads it. */
public record TextPieces(TextReader reader, TextParser parser) implements PieceReader {
    /** Opens a file, for which {@code start} makes the parser. That may read what comes before the records, such as a header. */
    public static PieceReader open(Engine engine, TextFile file, Function<TextReader, TextParser> start) {
        try (Owned owned = new Owned()) {
            TextReader reader = owned.add(new TextReader(file, engine::transferBuffer));
            return owned.handOver(new TextPieces(reader, start.apply(reader)));
        }
    }

    /** A missing value takes no text but a place in its column, so short records with many columns come in smaller pieces. */
    @Override
    public @Nullable FilePiece next(int bytes) {
        double growth = Math.max(1, parser.cellsInByte() * Long.BYTES);
        TextPiece text = reader.next((int) Math.ceil(bytes / growth), parser.recordEnds());
        return text == null ? null : new Unparsed(text, parser);
    }

    @Override
    public boolean lacks(int column) {
        return parser.lacks(column);
    }

    @Override
    public boolean hasEnded() {
        return reader.hasEnded();
    }

    @Override
    public long storedBytesRead() {
        return reader.file().isPlain() ? reader.offset() : 0;
    }

    @Override
    public void close() {
        reader.close();
    }

    private record Unparsed(TextPiece text, TextParser parser) implements FilePiece {
        @Override
        public long bytes() {
            return text.buffer().capacity();
        }

        @Override
        public HostTable decodeOnHost(BufferAllocator allocator) {
            return parser.parseOnHost(text, allocator);
        }

        @Override
        public long deviceBytes() {
            return parser.deviceBytes(text);
        }

        @Override
        public DeviceDecoding decodeOnDevice(StepContext step) {
            return parser.parseOnDevice(text, step);
        }

        @Override
        public void close() {
            text.close();
        }
    }
}
