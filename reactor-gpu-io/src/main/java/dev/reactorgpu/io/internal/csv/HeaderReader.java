package dev.reactorgpu.io.internal.csv;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.io.internal.cell.Utf8;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.filescan.RecordException;
import dev.reactorgpu.io.internal.journal.DataFileNames;
import dev.reactorgpu.io.internal.text.TextReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads what lies above a file's rows: it finds the delimiter and the header, or says which option would settle them. */
final class HeaderReader {
    private static final Pattern EXCEL_HINT = Pattern.compile("\"?sep=([^\"\\r\\n])\"?(?:\\r|\\n|$)");
    private static final int FIRST_LOOK = 16 << 10;
    /** Enough of a file with long records. */
    private static final int WIDE_LOOK = 1 << 20;

    private static final int ENOUGH_ROWS = 20;

    /** The first is the best. A wrong delimiter leaves the header in one piece, where it would pass for a title. */
    private static final Comparator<Preview> FIT = Comparator.comparing((Preview preview) -> !preview.isMostlyEven())
            .thenComparing(preview -> preview.titles().size())
            .thenComparing(Preview::ragged)
            .thenComparing(preview -> -preview.width());

    private final TextReader reader;
    private final LayoutOptions options;
    /** What {@link #reader} has next. */
    private byte[] text = new byte[0];

    private HeaderReader(TextReader reader, LayoutOptions options) {
        this.reader = reader;
        this.options = options;
    }

    /**
     * Leaves the reader at the first row.
     *
     * @param known the names that the file is expected to have. Without a header, they are its columns in order
     */
    static CsvHeader read(TextReader reader, LayoutOptions options, List<String> known) {
        return new HeaderReader(reader, options.of(reader.file().input().stored())).read(known);
    }

    private CsvHeader read(List<String> known) {
        Integer skipLines = options.skipLines();
        skipLines(skipLines == null ? 0 : skipLines);
        Matcher hint = EXCEL_HINT.matcher(new String(reader.peek(16), ISO_8859_1));
        Character delimiter = options.delimiter();
        if (hint.lookingAt() && Dialect.isDelimiter(hint.group(1).charAt(0))) {
            delimiter = delimiter != null ? delimiter : hint.group(1).charAt(0);
            skipLines(1);
        }
        // The first is taken if none splits the header.
        String usual = FileStreams.extension(reader.file().path()).equals("tsv") ? "\t,;|" : ",;\t|";
        Preview preview = preview(delimiter == null ? usual : delimiter.toString());
        if (preview.rows().isEmpty()) {
            skipLines(Long.MAX_VALUE);
            return header(preview, List.of());
        } else if (preview.width() > Preview.MOST_COLUMNS) {
            throw fault(
                    preview.rows().get(0).firstLine(),
                    "there are more fields than the limit of " + Preview.MOST_COLUMNS + ".");
        } else if (!options.hasHeader()) {
            return header(preview, positionalNames(preview, known));
        }
        Preview.Row first = preview.rows().get(0);
        List<String> names = names(preview);
        if (options.header() == null && Collections.disjoint(names, known) && preview.beginsWithData()) {
            throw fault(
                    first.firstLine(),
                    "this line could be the header or the first row, since it has values where the rows have: "
                            + names.subList(0, Math.min(names.size(), 5))
                            + ". Use header(true) or --header if it has names,"
                            + " and header(false) or --no-header if not.");
        }
        if (options.skipLines() == null && preview.beginsWithGroupNames()) {
            throw fault(
                    first.firstLine(),
                    "this line or the next could be the header, since only the next names every column."
                            + " Use skipLines() or --skip-lines with the number of lines above the header.");
        }
        if (options.skipLines() == null && preview.mayBeginWithTitle()) {
            throw fault(
                    first.firstLine(),
                    "this line could be the header, or a title above it."
                            + " Use skipLines() or --skip-lines with the number of lines above the header.");
        }
        skipLines(first.lastLine());
        return header(preview, names);
    }

    private CsvHeader header(Preview preview, List<String> names) {
        long lines =
                IntStream.range(0, text.length).filter(i -> endsLine(text, i)).count();
        int recordBytes = (int) Math.max(1, text.length / Math.max(1, lines));
        return new CsvHeader(preview.dialect(), names, preview.width(), recordBytes, options.keepEmptyRows());
    }

    private Preview preview(String delimiters) {
        for (int size = FIRST_LOOK; ; size *= 4) {
            text = reader.peek(size);
            boolean whole = text.length < size;
            Preview best = best(delimiters, whole);
            boolean last = whole || size >= TextReader.LONGEST_RECORD;
            Preview.Fault fault = best.fault();
            if (best.rows().size() >= (last ? 1 : size >= WIDE_LOOK ? 2 : ENOUGH_ROWS)) {
                return best;
            } else if (last && fault != null) {
                throw fault(fault.line(), fault.problem());
            } else if (whole) {
                return best;
            } else if (last) {
                throw fault(1, TextReader.TOO_LONG + " The file may not be text.");
            }
        }
    }

    private Preview best(String delimiters, boolean whole) {
        boolean findTitles = options.skipLines() == null && options.hasHeader();
        String characters = new String(text, ISO_8859_1);
        List<Preview> tables = delimiters
                .chars()
                .filter(symbol -> characters.indexOf(symbol) >= 0)
                .mapToObj(symbol -> preview((char) symbol, whole, findTitles))
                .filter(preview -> preview.width() > 1 && (preview.titles().isEmpty() || preview.isMostlyEven()))
                .sorted(FIT)
                .toList();
        if (tables.isEmpty()) {
            return Preview.of(text, whole, new Dialect(delimiters.charAt(0), false, options.quotes()), false);
        }
        Preview best = tables.get(0);
        long line = best.rows().get(0).firstLine();
        if (tables.size() > 1 && FIT.compare(best, tables.get(1)) == 0) {
            throw fault(
                    line,
                    "the delimiter could be " + best.dialect().describe() + " or "
                            + tables.get(1).dialect().describe() + ". Use delimiter() or --delimiter.");
        } else if (delimiters.length() > 1 && mayBeOneColumn(best)) {
            throw fault(
                    line,
                    "this line could be a header below a title, with "
                            + best.dialect().describe()
                            + " as the delimiter, or the first row of a single column. Use skipLines() or --skip-lines"
                            + " with the number of lines above the header, or delimiter() or --delimiter.");
        }
        return best;
    }

    /**
     * Titles right above a table of only text are also how one column looks in which some values hold a delimiter. That is likely if
     * there is just a word above lines such as {@code a|b}, if the values are like {@code Doe, Jane}, or if few of them hold one.
     */
    private static boolean mayBeOneColumn(Preview preview) {
        List<Preview.Row> titles = preview.titles();
        Preview.Row first = preview.rows().get(0);
        boolean isBare = !titles.isEmpty()
                && titles.stream().allMatch(title -> title.width() == 1)
                && titles.get(titles.size() - 1).lastLine() + 1 == first.firstLine()
                && !preview.beginsWithNames();
        return isBare
                && ((titles.size() == 1 && !titles.get(0).cells().get(0).contains(" "))
                        || first.isSpaced()
                        || preview.dialect().spaced()
                        || titles.size() >= preview.rows().size());
    }

    private Preview preview(char delimiter, boolean whole, boolean findTitles) {
        Preview plain = Preview.of(text, whole, new Dialect(delimiter, false, options.quotes()), findTitles);
        // The plain dialect does not see a quote after a space, and splits such rows wrongly. So most rows are enough.
        // A sink adds no spaces, so those in its files are data.
        boolean spaced = delimiter != ' '
                && !DataFileNames.isOurs(reader.file().input().stored().name())
                && plain.rows().size() > 1
                && plain.rows().get(0).isSpaced()
                && 2 * plain.rows().stream().filter(Preview.Row::isSpaced).count()
                        > plain.rows().size();
        return spaced ? Preview.of(text, whole, new Dialect(delimiter, true, options.quotes()), findTitles) : plain;
    }

    /** As DuckDB does, it numbers a name that is missing or taken. */
    private List<String> names(Preview preview) {
        Preview.Row row = preview.rows().get(0);
        int width = row.width();
        while (row.cells().get(width - 1).isEmpty()
                && preview.below(width - 1).findAny().isEmpty()) {
            width--;
        }
        List<String> written = new ArrayList<>();
        for (String cell : row.cells().subList(0, width)) {
            byte[] bytes = cell.getBytes(ISO_8859_1);
            if (!Utf8.isValid(bytes, 0, bytes.length) || cell.indexOf('\0') >= 0) {
                throw fault(row.firstLine(), "the header " + RowCursor.INVALID_TEXT);
            }
            String name = new String(bytes, UTF_8).replaceAll("^[\\h\\v]+|(?<![\\h\\v])[\\h\\v]+$", "");
            written.add(name.isEmpty() ? "column" + written.size() : name);
        }
        Set<String> taken = new HashSet<>(written);
        Map<String, Integer> repeats = new HashMap<>();
        List<String> names = new ArrayList<>();
        for (String name : written) {
            String unique = name;
            if (repeats.putIfAbsent(name, 0) != null) {
                do {
                    unique = name + "_" + repeats.merge(name, 1, Integer::sum);
                } while (!taken.add(unique));
            }
            names.add(unique);
        }
        return names;
    }

    private List<String> positionalNames(Preview preview, List<String> known) {
        if (!known.isEmpty() && known.size() != preview.width()) {
            throw fault(
                    preview.rows().get(0).firstLine(),
                    "the row has " + preview.width() + " fields, with "
                            + preview.dialect().describe() + " as the delimiter, but the schema has " + known.size()
                            + " columns.");
        }
        return known.isEmpty()
                ? IntStream.range(0, preview.width())
                        .mapToObj(i -> "column" + i)
                        .toList()
                : known;
    }

    private static boolean endsLine(byte[] bytes, int at) {
        return bytes[at] == '\n' || (bytes[at] == '\r' && (at + 1 == bytes.length || bytes[at + 1] != '\n'));
    }

    private void skipLines(long lines) {
        long left = lines;
        for (int look = FIRST_LOOK; left > 0; look = Math.min(WIDE_LOOK, 2 * look)) {
            // One byte more tells a CR from a CRLF.
            byte[] next = reader.peek(look + 1);
            int at = 0;
            while (left > 0 && at < Math.min(look, next.length)) {
                left -= endsLine(next, at++) ? 1 : 0;
            }
            reader.skip(at);
            left = at == 0 ? 0 : left;
        }
    }

    private RecordException fault(long line, String problem) {
        return reader.file().fault(reader.offset(), line, null, problem);
    }
}
