package dev.reactorgpu.io.internal.json;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.io.internal.cell.JsonColumn;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FilePiece;
import dev.reactorgpu.io.internal.filescan.FileSchema;
import dev.reactorgpu.io.internal.filescan.PieceReader;
import dev.reactorgpu.io.internal.text.TextFile;
import dev.reactorgpu.io.internal.text.TextPieces;
import java.nio.charset.Charset;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * The columns of some JSON lines.
 *
 * @param inferred whether a key that is no column is a fault
 * @param declaredColumns those whose type is not inferred, although the others' are
 */
public record JsonSchema(String charset, List<Field> fields, boolean inferred, List<String> declaredColumns)
        implements FileSchema {
    @Override
    public PieceReader open(Engine engine, InputFile file, List<Field> wanted) {
        JsonColumn row = JsonColumn.row(fields, wanted, inferred, name -> inferred && !declaredColumns.contains(name));
        double[] growth = {1};
        PieceReader pieces = TextPieces.open(engine, new TextFile(file, Charset.forName(charset)), reader -> {
            JsonFormat.refuseArray(reader);
            JsonPieceParser parser = JsonPieceParser.of(row, reader);
            growth[0] = Math.max(1, parser.cellsInByte() * Long.BYTES);
            return parser;
        });
        return new SmallerPieces(pieces, growth[0]);
    }

    /** A missing key takes no text but a place in its column, so short lines with many columns grow a lot. */
    private record SmallerPieces(PieceReader pieces, double growth) implements PieceReader {
        @Override
        public @Nullable FilePiece next(int bytes) {
            return pieces.next((int) Math.ceil(bytes / growth));
        }

        @Override
        public long storedBytesRead() {
            return pieces.storedBytesRead();
        }

        @Override
        public boolean hasEnded() {
            return pieces.hasEnded();
        }

        @Override
        public void close() {
            pieces.close();
        }
    }
}
