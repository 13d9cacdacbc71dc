package dev.reactorgpu.cli;

import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.JsonSource;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;

/** How to read CSV and JSON lines. */
final class TextOptions {
    /** An option's description begins with the formats that it applies to, for the help and for the check. */
    private static final String BOTH = "For CSV and JSON lines: ";

    private static final String CSV = "For CSV: ";

    @Option(
            names = {"--type", "--column-type"},
            paramLabel = "NAME=TYPE",
            converter = {Verbatim.class, TypeName.class},
            description = BOTH + "a column's type, which is " + TypeName.CHOICES + ".")
    Map<String, ArrowType> types = new LinkedHashMap<>();

    @Option(names = "--infer-from-all-rows", description = BOTH + "infer the types from all rows, not from a sample.")
    boolean allRows;

    @Option(names = "--charset", paramLabel = "NAME", description = BOTH + "the charset (default: UTF-8).")
    @Nullable
    Charset charset;

    @Option(
            names = "--delimiter",
            paramLabel = "CHAR",
            converter = Delimiter.class,
            description = CSV + "one character, or tab (default: detected).")
    @Nullable
    Character delimiter;

    @Option(
            names = "--header",
            negatable = true,
            description = CSV + "whether the first row has names (default: it has).")
    @Nullable
    Boolean header;

    @Option(names = "--keep-empty-rows", description = CSV + "read a row of only delimiters as nulls.")
    boolean keepEmptyRows;

    @Option(names = "--skip-lines", paramLabel = "N", description = CSV + "the lines above the header.")
    @Nullable
    Integer skipLines;

    @Option(names = "--no-quotes", description = CSV + "a quote is a character like any other.")
    boolean noQuotes;

    @Option(names = "--null-text", paramLabel = "TEXT", description = CSV + "what stands for a null, such as NA.")
    @Nullable
    String nullText;

    @Option(names = "--decimal-comma", description = CSV + "numbers are written as 1,5.")
    boolean decimalComma;

    @Option(names = "--decimal-point", description = CSV + "numbers are written as 1.5, and 1,5 is text.")
    boolean decimalPoint;

    @Option(
            names = "--date-pattern",
            paramLabel = "PATTERN",
            description = CSV + "such as %%d/%%m/%%Y. It may be repeated.")
    String @Nullable [] datePatterns;

    static final class Verbatim implements ITypeConverter<String> {
        @Override
        public String convert(String text) {
            return text;
        }
    }

    /** @throws IllegalArgumentException for a wrong option, or one that would have no effect on the format */
    FileSource applyTo(FileSource source, DataFormat format, List<OptionSpec> given) {
        requireApplicable(format, given);
        return source instanceof CsvSource csv
                ? applyTo(csv)
                : source instanceof JsonSource json ? applyTo(json) : source;
    }

    static void requireApplicable(DataFormat format, List<OptionSpec> given) {
        for (OptionSpec option : given) {
            String description = String.join("", option.description());
            if (format != DataFormat.CSV
                    && (description.startsWith(CSV) || (description.startsWith(BOTH) && format != DataFormat.JSONL))) {
                throw new IllegalArgumentException(option.names()[0] + " does not apply to the input, whose format is "
                        + format.name().toLowerCase(Locale.ROOT) + ".");
            }
        }
    }

    private JsonSource applyTo(JsonSource plain) {
        JsonSource source = allRows ? plain.inferFromAllRows() : plain;
        for (Map.Entry<String, ArrowType> type : types.entrySet()) {
            source = source.columnType(type.getKey(), type.getValue());
        }
        return charset == null ? source : source.charset(charset);
    }

    private CsvSource applyTo(CsvSource plain) {
        if (decimalComma && decimalPoint) {
            throw new IllegalArgumentException("Give either --decimal-comma or --decimal-point.");
        }
        CsvSource source = allRows ? plain.inferFromAllRows() : plain;
        for (Map.Entry<String, ArrowType> type : types.entrySet()) {
            source = source.columnType(type.getKey(), type.getValue());
        }
        source = charset == null ? source : source.charset(charset);
        source = delimiter == null ? source : source.delimiter(delimiter);
        source = header == null ? source : source.header(header);
        source = keepEmptyRows ? source.keepEmptyRows() : source;
        source = skipLines == null ? source : source.skipLines(skipLines);
        source = noQuotes ? source.noQuotes() : source;
        source = nullText == null ? source : source.nullText(nullText);
        source = decimalComma ? source.decimalComma() : source;
        source = decimalPoint ? source.decimalPoint() : source;
        return datePatterns == null ? source : source.datePattern(datePatterns);
    }
}
