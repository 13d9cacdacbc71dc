package dev.reactorgpu.io;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.internal.csv.CsvFormat;
import dev.reactorgpu.io.internal.csv.LayoutOptions;
import dev.reactorgpu.io.internal.csv.NumberSpelling;
import dev.reactorgpu.io.internal.csv.ValueOptions;
import dev.reactorgpu.io.internal.filescan.FileScanSpec;
import java.nio.charset.Charset;
import java.nio.file.Path;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Describes CSV files to read, plain or with gzip or Zstd. It finds each file's delimiter and header, and infers the types that lose
 * nothing. Where a file is ambiguous, the error names the option that settles it.
 */
public final class CsvSource extends SequentialSource<CsvSource> {
    private CsvSource(FileScanSpec spec) {
        super(spec);
    }

    /** Each location is a file, a folder or a glob, either local or {@code s3://bucket/key}. */
    public static CsvSource of(String... locations) {
        return new CsvSource(FileScanSpec.of(CsvFormat.DEFAULTS, locations));
    }

    public static CsvSource of(Path... locations) {
        return new CsvSource(FileScanSpec.of(CsvFormat.DEFAULTS, locations));
    }

    /** An ASCII character. By default it is the comma, semicolon, tab or bar that fits the file. */
    public CsvSource delimiter(char delimiter) {
        return layout(format().layout().withDelimiter(delimiter));
    }

    /** Says whether the first row has names. Without them, the columns are those of the declared schema, or {@code column0} and so on. */
    public CsvSource header(boolean present) {
        return layout(format().layout().withHeader(present));
    }

    /** Skips exactly so many lines at the top of each file, instead of whatever looks like a title. */
    public CsvSource skipLines(int lines) {
        return layout(format().layout().withSkipLines(lines));
    }

    /** Takes quotes as ordinary characters. */
    public CsvSource noQuotes() {
        return layout(format().layout().withoutQuotes());
    }

    /** Reads a row of only delimiters as nulls. By default it is skipped, since spreadsheets leave such rows. */
    public CsvSource keepEmptyRows() {
        return layout(format().layout().withEmptyRows());
    }

    /** UTF-8 by default. */
    public CsvSource charset(Charset charset) {
        return with(spec.withFormat(new CsvFormat(charset.name(), format().layout(), format().values())));
    }

    /** Reads this text, such as {@code NA}, as null. An empty field always is. */
    public CsvSource nullText(String text) {
        return values(format().values().withNullText(requireNonNull(text)));
    }

    /** Reads numbers such as {@code 1234,5} and {@code 1.234,5}. */
    public CsvSource decimalComma() {
        return values(format().values().withNumbers(NumberSpelling.COMMA));
    }

    /** Reads numbers such as {@code 1234.5} and {@code 1,234.5}, also where they could be meant otherwise. */
    public CsvSource decimalPoint() {
        return values(format().values().withNumbers(NumberSpelling.POINT));
    }

    /**
     * Reads a column as dates if all its values fit one of these {@code strftime} patterns, such as {@code %d/%m/%Y}. A time of day, in the pattern or after it, makes them timestamps.
     */
    public CsvSource datePattern(String... patterns) {
        return values(format().values().withDatePatterns(patterns));
    }

    /** Declares the type of one column, and leaves the others to be inferred. */
    public CsvSource columnType(String column, ArrowType type) {
        return with(spec.withSchema(spec.schema().withColumnType(column, type)));
    }

    /** Infers the types from every row, in a pass of its own on the host, instead of from a sample of 16 MiB. */
    public CsvSource inferFromAllRows() {
        return with(spec.withSchema(spec.schema().withAllRows()));
    }

    private CsvFormat format() {
        return (CsvFormat) spec.format();
    }

    private CsvSource layout(LayoutOptions layout) {
        return with(spec.withFormat(new CsvFormat(format().charsetName(), layout, format().values())));
    }

    private CsvSource values(ValueOptions values) {
        return with(spec.withFormat(new CsvFormat(format().charsetName(), format().layout(), values)));
    }

    @Override
    CsvSource with(FileScanSpec changed) {
        return new CsvSource(changed);
    }
}
