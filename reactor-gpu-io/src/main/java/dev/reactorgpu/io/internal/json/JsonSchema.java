package dev.reactorgpu.io.internal.json;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.io.internal.cell.JsonColumn;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileSchema;
import dev.reactorgpu.io.internal.filescan.PieceReader;
import dev.reactorgpu.io.internal.text.TextFile;
import dev.reactorgpu.io.internal.text.TextPieces;
import java.nio.charset.Charset;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;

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
        return TextPieces.open(engine, new TextFile(file, Charset.forName(charset)), reader -> {
            JsonFormat.refuseArray(reader);
            return JsonPieceParser.of(row, reader);
        });
    }
}
