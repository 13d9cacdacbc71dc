package dev.reactorgpu.io.internal.csv;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.internal.filescan.RecordException;
import dev.reactorgpu.io.internal.text.TextFile;
import dev.reactorgpu.io.internal.text.TextPiece;
import dev.reactorgpu.io.internal.text.TextReader;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.Arrays;

/** The rows of a piece: its records without the blank ones, each checked against the header. */
final class RowCursor {
    static final String INVALID_TEXT =
            "is not valid in the charset that is used, which is UTF-8 unless another is named."
                    + " Use charset() or --charset, such as windows-1252 or UTF-16 for a file from Excel.";

    private final TextPiece piece;
    private final CsvHeader header;
    private final byte[] nullText;
    private final RecordCursor record;

    RowCursor(TextPiece piece, CsvHeader header, ValueOptions values) {
        this.piece = piece;
        this.header = header;
        nullText = values.nullText().getBytes(UTF_8);
        record = new RecordCursor(piece.text(), header.dialect());
    }

    /** The current row. */
    RecordCursor record() {
        return record;
    }

    boolean next() {
        try {
            while (record.next()) {
                if (!isSkipped()) {
                    check();
                    return true;
                }
            }
            return false;
        } catch (Malformed e) {
            throw place(record.width()).fault(requireNonNull(e.getMessage()));
        }
    }

    /** With one column, a blank line is how a null is written. */
    private boolean isSkipped() {
        return header.width() > 1 && (record.width() == 1 || !header.keepEmptyRows()) && record.isBlank();
    }

    private void check() {
        int width = record.width();
        if (record.from(width) + width - 1 > TextReader.LONGEST_RECORD) {
            throw piece.fault(record.line(), null, TextReader.TOO_LONG);
        } else if (width != header.width()) {
            throw place(Math.min(width, header.width()))
                    .fault("the row has " + width + (width == 1 ? " field" : " fields") + " instead of "
                            + header.width()
                            + ", with " + header.dialect().describe()
                            + " as the delimiter. A value that holds the delimiter"
                            + " must be in quotes. If the delimiter is another, use delimiter() or --delimiter, and if the"
                            + " table begins further down, skipLines() or --skip-lines.");
        }
        for (int field = header.names().size(); field < width; field++) {
            if (record.to(field) > record.from(field)) {
                throw place(field).fault(record.excerpt(field) + " has no name in the header.");
            }
        }
    }

    /** Text is null only without quotes, and keeps its spaces. */
    boolean isNullText(int field) {
        return !record.isQuoted(field) && spellsNull(record.from(field), record.to(field));
    }

    /** For any other type, neither quotes nor spaces count. */
    boolean isNullValue(int field) {
        return spellsNull(record.trimmedFrom(field), record.trimmedTo(field));
    }

    private boolean spellsNull(int from, int to) {
        return from == to || Arrays.equals(record.bytes(), from, to, nullText, 0, nullText.length);
    }

    Place place(int field) {
        String column = field < header.names().size() ? header.names().get(field) : "#" + (field + 1);
        return new Place(piece.file(), piece.offset(), record.lineOf(field), column);
    }

    /** Where a field lies. It stays valid after the piece is closed. */
    record Place(TextFile file, long offset, long line, String column) {
        RecordException fault(String problem) {
            return file.fault(offset, line, column, problem);
        }

        String describe() {
            return file.place(offset, line, column);
        }
    }
}
