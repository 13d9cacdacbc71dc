package dev.reactorgpu.io.internal.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.internal.cell.CellInference;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/**
 * The first records of a file as one dialect splits them, and which of them begins the table.
 *
 * @param rows the table's first row, usually its header, and then the others that are not blank
 * @param titles the records above the table that are not blank
 * @param fault why the record after the last could not be read, if that is known
 */
record Preview(
        Dialect dialect,
        List<Row> titles,
        List<Row> rows,
        @Nullable Fault fault) {
    static final int MOST_COLUMNS = 100_000;

    private static final int MOST_RECORDS = 100;
    private static final int MOST_TITLE_RECORDS = 20;

    /**
     * @param cells with a character for each byte
     * @param isSpaced whether a space follows some of the delimiters, and all those before unquoted text
     */
    record Row(List<String> cells, boolean isSpaced, long firstLine, long lastLine) {
        int width() {
            return cells.size();
        }

        long filled() {
            return cells.stream().filter(cell -> !cell.isEmpty()).count();
        }

        /** A spreadsheet saves a title with as many delimiters as the table's rows have. */
        boolean isTitle() {
            return cells.stream().skip(1).allMatch(String::isEmpty);
        }
    }

    record Fault(long line, String problem) {}

    /** @param whole whether the text is all that the file has */
    static Preview of(byte[] text, boolean whole, Dialect dialect, boolean findTitles) {
        RecordCursor cursor = new RecordCursor(ByteBuffer.wrap(text), dialect);
        List<Row> records = new ArrayList<>();
        Fault fault = null;
        try {
            while (records.size() < MOST_RECORDS && cursor.next()) {
                Row row = row(cursor);
                // One blank record stands for any number.
                if (row.filled() > 0
                        || (!records.isEmpty()
                                && records.get(records.size() - 1).filled() > 0)) {
                    records.add(row);
                }
            }
            if (!whole && !records.isEmpty()) {
                records.remove(records.size() - 1);
            }
        } catch (Malformed e) {
            fault = new Fault(cursor.line(), requireNonNull(e.getMessage()));
        }
        int first = findTitles ? firstOfTable(records) : 0;
        return new Preview(
                dialect, filled(records.subList(0, first)), filled(records.subList(first, records.size())), fault);
    }

    private static Row row(RecordCursor cursor) {
        List<String> cells = new ArrayList<>();
        boolean spaces = false;
        boolean tight = false;
        for (int i = 0; i < Math.min(cursor.width(), MOST_COLUMNS + 1); i++) {
            int from = cursor.trimmedFrom(i);
            cells.add(new String(cursor.bytes(), from, cursor.trimmedTo(i) - from, ISO_8859_1));
            if (i > 0 && !cursor.isQuoted(i) && cursor.to(i) > cursor.from(i)) {
                spaces |= from > cursor.from(i);
                tight |= from == cursor.from(i);
            }
        }
        return new Row(cells, spaces && !tight, cursor.line(), cursor.lineOf(cursor.width()));
    }

    private static List<Row> filled(List<Row> records) {
        return records.stream().filter(row -> row.filled() > 0).toList();
    }

    /** Skips a block of short records that a blank one sets off, such as the details of an export, or else titles. */
    private static int firstOfTable(List<Row> records) {
        int reach = Math.min(records.size(), MOST_TITLE_RECORDS + 1);
        long widest = 0;
        for (int i = 1; i < reach; i++) {
            widest = Math.max(widest, records.get(i - 1).filled());
            Row next = records.get(i);
            if (records.get(i - 1).filled() == 0
                    && widest > 0
                    && widest <= 2
                    && next.filled() > widest
                    && !hasValue(next)) {
                return i;
            }
        }
        return IntStream.range(0, reach)
                .filter(i -> !records.get(i).isTitle())
                .findFirst()
                .orElse(0);
    }

    private static boolean hasValue(Row row) {
        return row.cells.stream().anyMatch(Preview::isValue);
    }

    /** Whether it is a number, a date or the like, which few names are. */
    private static boolean isValue(String cell) {
        CellInference type = new CellInference();
        byte[] bytes = cell.replace(',', '.').getBytes(ISO_8859_1);
        type.add(bytes, 0, bytes.length);
        return !(type.type() instanceof ArrowType.Utf8);
    }

    int width() {
        return rows.isEmpty() ? 0 : rows.get(0).width();
    }

    /** How many rows below the first are not as wide as it is. */
    long ragged() {
        return rows.stream().filter(row -> row.width() != width()).count();
    }

    boolean isMostlyEven() {
        return 2 * ragged() < rows.size();
    }

    /** The first row's cells above the columns that hold only numbers, dates and the like. */
    private List<String> aboveValues() {
        return IntStream.range(0, width())
                .filter(column -> {
                    List<String> below = below(column).toList();
                    return !below.isEmpty() && below.stream().allMatch(Preview::isValue);
                })
                .mapToObj(rows.get(0).cells::get)
                .filter(cell -> !cell.isEmpty())
                .toList();
    }

    /** The filled cells of a column below the first row. */
    Stream<String> below(int column) {
        return rows.stream()
                .skip(1)
                .filter(row -> column < row.width())
                .map(row -> row.cells.get(column))
                .filter(cell -> !cell.isEmpty());
    }

    /** Whether the first row has a word where the others have values. */
    boolean beginsWithNames() {
        return !aboveValues().stream().allMatch(Preview::isValue);
    }

    /** Whether the first row has gaps, and the second is a header without any. */
    boolean beginsWithGroupNames() {
        if (rows.size() < 3
                || !rows.get(0).cells.subList(1, width()).contains("")
                || rows.get(1).filled() < width()) {
            return false;
        }
        return !hasValue(rows.get(1)) && from(1).beginsWithNames();
    }

    /**
     * Whether the first rows look like a title that happens to be as wide as the table, as {@code Sales, March} is above two columns.
     * They are set off from a row of names, by a blank line or by the spaces of a sentence.
     */
    boolean mayBeginWithTitle() {
        int reach = Math.min(rows.size(), MOST_TITLE_RECORDS + 1);
        int next =
                IntStream.range(1, reach).filter(this::followsBlank).findFirst().orElse(1);
        if (next + 1 >= rows.size() || (next > 1 && width() != 2) || hasValue(rows.get(next))) {
            return false;
        }
        boolean sentence = rows.get(0).isSpaced() && rows.stream().skip(next).noneMatch(Row::isSpaced);
        boolean block = followsBlank(next) && !followsBlank(next + 1);
        boolean names = rows.get(next).filled() == width() && from(next).beginsWithNames();
        return (sentence && block) || (names && (sentence || block));
    }

    private boolean followsBlank(int row) {
        return rows.get(row).firstLine() > rows.get(row - 1).lastLine() + 1;
    }

    private Preview from(int row) {
        return new Preview(dialect, titles, rows.subList(row, rows.size()), fault);
    }

    /** Whether the first row has values just where the others have. */
    boolean beginsWithData() {
        return hasValue(rows.get(0))
                && (rows.size() == 1 || (!beginsWithNames() && !aboveValues().isEmpty()));
    }
}
