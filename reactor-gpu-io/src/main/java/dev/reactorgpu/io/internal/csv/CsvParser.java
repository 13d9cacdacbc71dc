package dev.reactorgpu.io.internal.csv;

import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.cell.CellParser;
import dev.reactorgpu.io.internal.csv.cudf.CsvKernels;
import dev.reactorgpu.io.internal.filescan.DeviceDecoding;
import dev.reactorgpu.io.internal.text.RecordEnds;
import dev.reactorgpu.io.internal.text.TextParser;
import dev.reactorgpu.io.internal.text.TextPiece;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.jspecify.annotations.Nullable;

/** Turns the pieces of one file into the wanted columns. The host's parser defines the result, and the device's refuses what it is not sure of. */
final class CsvParser implements TextParser {
    /** The place of a column that the file lacks. */
    static final int ABSENT = -1;

    private final ValueOptions values;
    private final CsvHeader header;
    private final List<CsvColumn> columns;
    private final int[] places;
    private final List<CellParser> parsers;
    private final Spelling.@Nullable Rewriter[] rewriters;

    /** @param places of each column, among the fields of a record */
    CsvParser(ValueOptions values, CsvHeader header, List<CsvColumn> columns, int[] places) {
        this.values = values;
        this.header = header;
        this.columns = columns;
        this.places = places;
        parsers = columns.stream().map(CsvColumn::parser).toList();
        rewriters = new Spelling.Rewriter[places.length];
        for (int i = 0; i < places.length; i++) {
            Spelling spelling = columns.get(i).spelling();
            rewriters[i] = spelling == null ? null : spelling.rewriter();
        }
    }

    @Override
    public RecordEnds recordEnds() {
        return new CsvRecordEnds(header.dialect());
    }

    @Override
    public double cellsInByte() {
        return (double) places.length / header.recordBytes();
    }

    @Override
    public boolean lacks(int column) {
        return places[column] == ABSENT;
    }

    @Override
    public HostTable parseOnHost(TextPiece piece, BufferAllocator allocator) {
        try (TableBuilder table =
                new TableBuilder(columns.stream().map(CsvColumn::field).toList(), allocator)) {
            RowCursor rows = new RowCursor(piece, header, values);
            int count = 0;
            for (; rows.next(); count++) {
                for (int i = 0; i < places.length; i++) {
                    append(piece, rows, i, table.column(i));
                }
            }
            return table.build(count);
        }
    }

    private void append(TextPiece piece, RowCursor rows, int index, ColumnBuilder out) {
        CsvColumn column = columns.get(index);
        int place = places[index];
        RecordCursor record = rows.record();
        if (place == ABSENT || (column.isText() ? rows.isNullText(place) : rows.isNullValue(place))) {
            if (!column.field().isNullable()) {
                throw piece.fault(
                        record.lineOf(Math.max(0, place)),
                        column.field().getName(),
                        "there is no value, but the schema forbids nulls.");
            }
            out.appendNull();
        } else if (!appendValue(record, index, out)) {
            throw rows.place(place).fault(record.excerpt(place) + " " + misfit(index));
        }
    }

    private boolean appendValue(RecordCursor record, int index, ColumnBuilder out) {
        int place = places[index];
        CellParser parser = parsers.get(index);
        Spelling.Rewriter rewriter = rewriters[index];
        if (columns.get(index).isText()) {
            return parser.append(record.bytes(), record.from(place), record.to(place), out);
        } else if (rewriter == null) {
            return parser.append(record.bytes(), record.trimmedFrom(place), record.trimmedTo(place), out);
        }
        byte[] plain = rewriter.rewrite(record.bytes(), record.trimmedFrom(place), record.trimmedTo(place));
        return plain != null && parser.append(plain, 0, plain.length, out);
    }

    private String misfit(int index) {
        CsvColumn column = columns.get(index);
        Spelling spelling = column.spelling();
        if (column.isText()) {
            return RowCursor.INVALID_TEXT;
        }
        String expected = spelling instanceof DateSpelling
                ? "a " + Types.describe(column.field())
                : parsers.get(index).expected();
        return "is not " + expected + (spelling == null ? "" : ", " + spelling.describe()) + "."
                + (column.inferred()
                        ? " That type was inferred from the first rows. Use inferFromAllRows() or --infer-from-all-rows, or declare another with columnType() or --type."
                        : "")
                + " If it stands for null, use nullText() or --null-text.";
    }

    @Override
    public long deviceBytes(TextPiece piece) {
        return CsvKernels.deviceBytes(piece.length(), piece.length() / header.recordBytes(), places.length);
    }

    @Override
    public DeviceDecoding parseOnDevice(TextPiece piece, StepContext step) {
        if (header.dialect().spaced()) {
            return new DeviceDecoding.Refused("space after the delimiter");
        } else if (columns.stream().anyMatch(column -> column.spelling() instanceof DateSpelling)) {
            return new DeviceDecoding.Refused("date pattern");
        }
        List<CsvKernels.Column> wanted = IntStream.range(0, places.length)
                .mapToObj(i -> new CsvKernels.Column(
                        columns.get(i).field(),
                        columns.get(i).inferred(),
                        columns.get(i).spelling() == NumberSpelling.COMMA,
                        places[i]))
                .toList();
        CsvKernels.Records records = new CsvKernels.Records(
                header.delimiter(),
                header.dialect().quotes(),
                header.width(),
                header.names().size(),
                header.keepEmptyRows(),
                values.nullText());
        return CsvKernels.parse(piece, records, wanted);
    }
}
