package dev.reactorgpu.io.internal.json;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.Nvrtc;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.io.internal.cell.JsonColumn;
import dev.reactorgpu.io.internal.filescan.DeviceDecoding;
import dev.reactorgpu.io.internal.json.cudf.DeviceJson;
import dev.reactorgpu.io.internal.text.RecordEnds;
import dev.reactorgpu.io.internal.text.TextParser;
import dev.reactorgpu.io.internal.text.TextPiece;
import dev.reactorgpu.io.internal.text.TextReader;
import java.nio.ByteBuffer;
import org.apache.arrow.memory.BufferAllocator;

/**
 * Parses the pieces of one file of JSON lines, on the host or on the device.
 *
 * @param cellsInByte an estimate from the file's first lines
 */
record JsonPieceParser(JsonColumn row, double cellsInByte) implements TextParser {
    private static final int FIRST_BYTES = 16 << 10;

    /** A span and a value. */
    private static final int DEVICE_BYTES_OF_CELL = 16;

    static JsonPieceParser of(JsonColumn row, TextReader reader) {
        byte[] first = reader.peek(FIRST_BYTES);
        int lines = 1;
        for (byte symbol : first) {
            lines += symbol == '\n' ? 1 : 0;
        }
        return new JsonPieceParser(row, (double) lines * row.size() / Math.max(1, first.length));
    }

    @Override
    public RecordEnds recordEnds() {
        return RecordEnds.LINES;
    }

    @Override
    public HostTable parseOnHost(TextPiece piece, BufferAllocator allocator) {
        return HostJson.parse(new JsonOrigin.OfFile(piece), row, allocator);
    }

    /** The text, its copy in the columns, and the cells. */
    @Override
    public long deviceBytes(TextPiece piece) {
        return (long) (piece.length() * (2 + cellsInByte * DEVICE_BYTES_OF_CELL));
    }

    @Override
    public DeviceDecoding parseOnDevice(TextPiece piece, StepContext step) {
        if (!Nvrtc.isUsableOrWarn("JSON lines are parsed on the host, which is slower.")) {
            return new DeviceDecoding.Refused("no NVRTC");
        } else if (hasLongLine(piece.text())) {
            return new DeviceDecoding.Refused("line too long");
        }
        Batch batch = DeviceJson.parse(piece.buffer().memoryAddress(), piece.length(), row);
        return batch == null ? new DeviceDecoding.Refused("irregular JSON") : new DeviceDecoding.Decoded(batch);
    }

    /** Looks at one line in each stretch of the greatest length. */
    private static boolean hasLongLine(ByteBuffer text) {
        int start = 0;
        while (text.limit() - start > TextReader.LONGEST_RECORD) {
            int lines = RecordEnds.LINES.last(text.slice(start, TextReader.LONGEST_RECORD + 1));
            if (lines == 0) {
                return true;
            }
            start += lines;
        }
        return false;
    }
}
