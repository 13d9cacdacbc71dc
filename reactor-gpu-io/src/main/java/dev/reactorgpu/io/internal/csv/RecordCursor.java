package dev.reactorgpu.io.internal.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvCallbackHandler;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import dev.reactorgpu.io.internal.value.Malformed;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;

/**
 * The records of a text, one at a time, as FastCSV splits them. It gives FastCSV each byte as a character, so the fields come back
 * as the bytes that they were, and whoever finds invalid UTF-8 in one knows its line and column.
 */
final class RecordCursor {
    /** No byte turns into it. */
    private static final char NO_QUOTE = Character.MAX_VALUE;

    private static final int MOST_QUOTED_BYTES = 60;

    private final Iterator<Boolean> records;
    private byte[] bytes = new byte[1024];
    /** Where each field begins in {@link #bytes}, and then where the last ends. */
    private int[] bounds = new int[64];

    private final BitSet quoted = new BitSet();
    private int width;
    private long line;
    // Asking for the line of each field in turn takes one pass over the record.
    private int countedFields;
    private int countedBreaks;

    RecordCursor(ByteBuffer text, Dialect dialect) {
        records = CsvReader.builder()
                .fieldSeparator(dialect.delimiter())
                .trimWhitespacesAroundQuotes(dialect.spaced())
                .quoteCharacter(dialect.quotes() ? '"' : NO_QUOTE)
                .allowUnclosedQuote(false)
                .skipEmptyLines(false)
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .maxBufferSize(Integer.MAX_VALUE)
                .build(new Collector(dialect.spaced()), new BytesAsCharacters(text))
                .iterator();
    }

    /** @throws Malformed if the record is, with the words for a message. Its line and the fields before the bad one are then known */
    boolean next() {
        try {
            return records.hasNext() && records.next();
        } catch (CsvParseException e) {
            throw new Malformed(
                    "a field that begins with a quote does not end with one. A quote inside such a field must be doubled."
                            + " If quotes are ordinary characters in this file, use noQuotes() or --no-quotes.",
                    e);
        }
    }

    /** Where the record begins, counted from 1. */
    long line() {
        return line;
    }

    /** Where a field begins, or with {@link #width} where the record ends. */
    long lineOf(int field) {
        if (field < countedFields) {
            countedFields = 0;
            countedBreaks = 0;
        }
        for (; countedFields < field; countedFields++) {
            int first = from(countedFields);
            for (int i = first; i < to(countedFields); i++) {
                countedBreaks += bytes[i] == '\r' || (bytes[i] == '\n' && (i == first || bytes[i - 1] != '\r')) ? 1 : 0;
            }
        }
        return line + countedBreaks;
    }

    int width() {
        return width;
    }

    /** The fields without their quotes, one after the other. */
    byte[] bytes() {
        return bytes;
    }

    int from(int field) {
        return bounds[field];
    }

    int to(int field) {
        return bounds[field + 1];
    }

    int trimmedFrom(int field) {
        int at = from(field);
        while (at < to(field) && bytes[at] == ' ') {
            at++;
        }
        return at;
    }

    int trimmedTo(int field) {
        int first = trimmedFrom(field);
        int at = to(field);
        while (at > first && bytes[at - 1] == ' ') {
            at--;
        }
        return at;
    }

    boolean isQuoted(int field) {
        return quoted.get(field);
    }

    /** Whether the line has nothing but delimiters and spaces. */
    boolean isBlank() {
        for (int i = 0; i < bounds[width]; i++) {
            if (bytes[i] != ' ') {
                return false;
            }
        }
        return quoted.isEmpty();
    }

    /** The beginning of a field, in quotes, for a message. */
    String excerpt(int field) {
        int size = to(field) - from(field);
        String text = new String(bytes, from(field), Math.min(size, MOST_QUOTED_BYTES), UTF_8);
        return "\"" + text.replaceAll("\\p{Cc}", " ") + (size > MOST_QUOTED_BYTES ? "...\"" : "\"");
    }

    private final class Collector extends CsvCallbackHandler<Boolean> {
        private final boolean spaced;

        Collector(boolean spaced) {
            this.spaced = spaced;
        }

        @Override
        protected void beginRecord(long startingLineNumber) {
            line = startingLineNumber;
            width = 0;
            countedFields = 0;
            countedBreaks = 0;
            quoted.clear();
        }

        @Override
        protected void addField(char[] buffer, int offset, int length, boolean inQuotes) {
            int skipped = spaced && !inQuotes && width > 0 && length > 0 && buffer[offset] == ' ' ? 1 : 0;
            add(buffer, offset + skipped, length - skipped, inQuotes);
        }

        private void add(char[] buffer, int offset, int length, boolean inQuotes) {
            int start = bounds[width];
            if (start + length > bytes.length) {
                bytes = Arrays.copyOf(bytes, 2 * (start + length));
            }
            if (width + 2 > bounds.length) {
                bounds = Arrays.copyOf(bounds, 2 * bounds.length);
            }
            byte[] target = bytes;
            for (int i = 0; i < length; i++) {
                target[start + i] = (byte) buffer[offset + i];
            }
            if (inQuotes) {
                quoted.set(width);
            }
            bounds[++width] = start + length;
        }

        @Override
        protected void setEmpty() {
            bounds[++width] = 0;
        }

        @Override
        protected void setComment(char[] buffer, int offset, int length) {
            throw new IllegalStateException("Comments are not turned on");
        }

        @Override
        protected RecordType getRecordType() {
            return RecordType.DATA;
        }

        @Override
        protected int getFieldCount() {
            return width;
        }

        @Override
        protected Boolean buildRecord() {
            return true;
        }
    }

    /** Unlike a reader of a stream, it needs no copy of a piece on the heap. */
    private static final class BytesAsCharacters extends Reader {
        private final ByteBuffer text;
        private final byte[] block = new byte[8192];

        BytesAsCharacters(ByteBuffer text) {
            this.text = text;
        }

        @Override
        public int read(char[] target, int offset, int length) {
            int count = Math.min(Math.min(length, block.length), text.remaining());
            text.get(block, 0, count);
            for (int i = 0; i < count; i++) {
                target[offset + i] = (char) (block[i] & 0xFF);
            }
            return count == 0 && length > 0 ? -1 : count;
        }

        @Override
        public void close() {}
    }
}
