package dev.reactorgpu.io.internal.csv;

import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.text.RecordEnds;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the last line break outside quotes. Only a pass from the start can tell which those are, and one core is too slow for it.
 * So the text is cut after line breaks, and all parts are searched side by side on the guess that they begin outside quotes. Where
 * the part before proves that wrong, a part is searched again.
 */
record CsvRecordEnds(Dialect dialect, int partBytes) implements RecordEnds {
    private static final int PART_BYTES = 512 << 10;
    private static final int LAST_PART_BYTES = 4 << 10;
    private static final long EACH_BYTE = 0x0101010101010101L;

    CsvRecordEnds(Dialect dialect) {
        this(dialect, PART_BYTES);
    }

    private record Part(int from, int to) {}

    @Override
    public int last(ByteBuffer text) {
        int limit = text.limit();
        // A final CR may be half of a CRLF.
        int end = limit > 0 && text.get(limit - 1) == '\r' ? limit - 1 : limit;
        if (!dialect.quotes()) {
            return afterLastBreak(text, 0, end);
        }
        List<Part> parts = parts(text, end);
        List<Boolean> guessed = Parallel.map(
                parts.subList(0, parts.size() - 1), Threads.cores(), part -> endsInQuotes(text, part, false));
        boolean[] beginsInQuotes = new boolean[parts.size()];
        for (int i = 0; i < guessed.size(); i++) {
            beginsInQuotes[i + 1] = beginsInQuotes[i] ? endsInQuotes(text, parts.get(i), true) : guessed.get(i);
        }
        int last = 0;
        for (int i = parts.size() - 1; i >= 0 && last == 0; i--) {
            last = lastEnd(text, parts.get(i), beginsInQuotes[i]);
        }
        return last;
    }

    private List<Part> parts(ByteBuffer text, int end) {
        List<Part> parts = new ArrayList<>();
        int from = 0;
        do {
            // The last part is short, because one core looks at each of its bytes.
            int to = end - from > 2 * LAST_PART_BYTES
                    ? Math.min(end - LAST_PART_BYTES, from + partBytes)
                    : Math.min(end, from + partBytes);
            while (to < end && !Dialect.isLineBreak(text.get(to - 1))) {
                to++;
            }
            parts.add(new Part(from, to));
            from = to;
        } while (from < end);
        return parts;
    }

    private boolean endsInQuotes(ByteBuffer text, Part part, boolean beginsInQuotes) {
        int at = beginsInQuotes ? afterClosingQuote(text, part.from, part.to) : part.from;
        while (at >= 0 && (at = openingQuote(text, at, part.to)) < part.to) {
            at = afterClosingQuote(text, at + 1, part.to);
        }
        return at < 0;
    }

    private int lastEnd(ByteBuffer text, Part part, boolean beginsInQuotes) {
        int last = 0;
        int at = beginsInQuotes ? afterClosingQuote(text, part.from, part.to) : part.from;
        while (at >= 0) {
            int opening = openingQuote(text, at, part.to);
            last = Math.max(last, afterLastBreak(text, at, opening));
            at = afterClosingQuote(text, opening + 1, part.to);
        }
        return last;
    }

    /** Gives {@code to} if there is none. */
    private int openingQuote(ByteBuffer text, int from, int to) {
        int at = nextQuote(text, from, to);
        while (at < to && !beginsField(text, at)) {
            at = nextQuote(text, at + 1, to);
        }
        return at;
    }

    private boolean beginsField(ByteBuffer text, int at) {
        for (int before = at - 1; before >= 0; before--) {
            int symbol = text.get(before) & 0xFF;
            if (symbol == dialect.delimiter() || Dialect.isLineBreak(symbol)) {
                return true;
            } else if (!dialect.spaced() || symbol > ' ') {
                return false;
            }
        }
        return true;
    }

    /** Gives -1 if there is none. */
    private static int afterClosingQuote(ByteBuffer text, int from, int to) {
        int at = nextQuote(text, from, to);
        while (at + 1 < to && text.get(at + 1) == '"') {
            at = nextQuote(text, at + 2, to);
        }
        return at < to ? at + 1 : -1;
    }

    private static int nextQuote(ByteBuffer text, int from, int to) {
        int at = from;
        for (; at <= to - Long.BYTES; at += Long.BYTES) {
            long others = text.getLong(at) ^ ('"' * EACH_BYTE);
            long zeros = (others - EACH_BYTE) & ~others & (EACH_BYTE << 7);
            if (zeros != 0) {
                return at + Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
            }
        }
        while (at < to && text.get(at) != '"') {
            at++;
        }
        return at;
    }

    /** Gives 0 if there is none. */
    private static int afterLastBreak(ByteBuffer text, int from, int to) {
        for (int at = to; at > from; at--) {
            if (Dialect.isLineBreak(text.get(at - 1))) {
                return at;
            }
        }
        return 0;
    }
}
