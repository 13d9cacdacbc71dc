package dev.reactorgpu.io.internal.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileSchema;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.filescan.InputFormat;
import dev.reactorgpu.io.internal.filescan.SchemaOptions;
import dev.reactorgpu.io.internal.listing.Sidecars;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Pattern;

/**
 * CSV, with a user's options.
 *
 * @param charsetName since a charset cannot be shipped
 */
public record CsvFormat(String charsetName, LayoutOptions layout, ValueOptions values) implements InputFormat {
    public static final CsvFormat DEFAULTS = new CsvFormat(UTF_8.name(), LayoutOptions.DEFAULTS, ValueOptions.DEFAULTS);

    /** Rotated files end in a number or a date. */
    private static final Pattern MAY_BE_CSV = Pattern.compile("[ctp]sv|tab|txt|dat|data|[\\d_-]*");

    @Override
    public String displayName() {
        return "CSV";
    }

    @Override
    public String extension() {
        return "csv";
    }

    /** Tables are often saved as {@code .txt}, and to skip one would lose rows. */
    @Override
    public boolean recognizes(Storage storage, StoredFile file) {
        return FileStreams.extension(file.path()).equals("txt") && !Sidecars.hasDocumentName(file.name());
    }

    @Override
    public FileSchema resolve(SchemaOptions options, List<InputFile> files, Runnable requireWanted) {
        requireOneFormat(files);
        return new SchemaInference(this, options).of(files, requireWanted);
    }

    /** Among files that are named as CSV, one that is named as something else would be misread. */
    private static void requireOneFormat(List<InputFile> files) {
        if (files.stream().noneMatch(file -> FileStreams.extension(file.path()).matches("[ct]sv"))) {
            return;
        }
        for (InputFile file : files) {
            if (!MAY_BE_CSV.matcher(FileStreams.extension(file.path())).matches()) {
                throw new DatasetException(file.path() + " lies among CSV files, but is not named like one."
                        + " Move it, or choose the files with a glob such as *.csv.");
            }
        }
    }

    Charset charset() {
        return Charset.forName(charsetName);
    }
}
