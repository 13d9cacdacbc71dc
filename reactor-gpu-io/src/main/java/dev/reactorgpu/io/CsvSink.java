package dev.reactorgpu.io;

import dev.reactorgpu.io.internal.block.CsvOutputFormat;
import dev.reactorgpu.io.internal.csv.Dialect;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.write.OutputFormat;
import java.nio.file.Path;

/** Describes CSV files to write: RFC 4180 in UTF-8, each with a header. A null is an empty field, and empty text is {@code ""}. */
public final class CsvSink extends FileSink<CsvSink> {
    private char delimiter = ',';
    private boolean escapeFormulas = true;

    private CsvSink(String root) {
        super(root);
    }

    private CsvSink(CsvSink other) {
        super(other);
        delimiter = other.delimiter;
        escapeFormulas = other.escapeFormulas;
    }

    /** The location is a local folder or {@code s3://bucket/prefix}. */
    public static CsvSink to(String location) {
        return new CsvSink(Locations.normalize(location));
    }

    public static CsvSink to(Path folder) {
        return new CsvSink(Locations.of(folder));
    }

    /** The default is a comma. With a tab, the files are named {@code .tsv}. */
    public CsvSink delimiter(char character) {
        if (!Dialect.isDelimiter(character)) {
            throw new IllegalArgumentException("A delimiter must be in ASCII, and not a quote or a line break.");
        }
        CsvSink copy = copy();
        copy.delimiter = character;
        return copy;
    }

    /**
     * Whether text that a spreadsheet would take for a formula gets an apostrophe in front, which is the default. Other
     * readers keep that apostrophe, so turn it off for files that programs read.
     */
    public CsvSink escapeFormulas(boolean escape) {
        CsvSink copy = copy();
        copy.escapeFormulas = escape;
        return copy;
    }

    /** Compresses with gzip, in place of a {@link #compression}. */
    public CsvSink gzip() {
        return withGzip();
    }

    @Override
    CsvSink copy() {
        return new CsvSink(this);
    }

    @Override
    OutputFormat<?> format(Compression codec) {
        return new CsvOutputFormat(delimiter, escapeFormulas, textCodec(codec));
    }
}
