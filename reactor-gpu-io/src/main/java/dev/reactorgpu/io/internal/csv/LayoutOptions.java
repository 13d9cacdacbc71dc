package dev.reactorgpu.io.internal.csv;

import dev.reactorgpu.io.internal.journal.DataFileNames;
import dev.reactorgpu.io.internal.storage.StoredFile;
import org.jspecify.annotations.Nullable;

/**
 * What a user said about the lines and fields of the files. What is null is found in each file.
 *
 * @param header whether the first row has names. If null it has, unless it looks like data, which is an error
 * @param skipLines the lines above the table
 */
public record LayoutOptions(
        @Nullable Character delimiter,
        @Nullable Boolean header,
        @Nullable Integer skipLines,
        boolean quotes,
        boolean keepEmptyRows) {
    static final LayoutOptions DEFAULTS = new LayoutOptions(null, null, null, true, false);

    public LayoutOptions {
        if (delimiter != null && !Dialect.isDelimiter(delimiter)) {
            throw new IllegalArgumentException(
                    "The delimiter must be an ASCII character other than NUL, a quote or a line break.");
        } else if (skipLines != null && skipLines < 0) {
            throw new IllegalArgumentException("The number of lines to skip is negative: " + skipLines + ".");
        }
    }

    public LayoutOptions withDelimiter(char symbol) {
        return new LayoutOptions(symbol, header, skipLines, quotes, keepEmptyRows);
    }

    public LayoutOptions withHeader(boolean present) {
        return new LayoutOptions(delimiter, present, skipLines, quotes, keepEmptyRows);
    }

    public LayoutOptions withSkipLines(int lines) {
        return new LayoutOptions(delimiter, header, lines, quotes, keepEmptyRows);
    }

    public LayoutOptions withoutQuotes() {
        return new LayoutOptions(delimiter, header, skipLines, false, keepEmptyRows);
    }

    public LayoutOptions withEmptyRows() {
        return new LayoutOptions(delimiter, header, skipLines, quotes, true);
    }

    /** A sink writes a header and no title, and a row of only delimiters where all values are null. */
    LayoutOptions of(StoredFile file) {
        return DataFileNames.isOurs(file.name())
                ? new LayoutOptions(delimiter, hasHeader(), skipLines == null ? 0 : skipLines, quotes, true)
                : this;
    }

    boolean hasHeader() {
        return header == null || header;
    }
}
