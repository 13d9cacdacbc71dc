package dev.reactorgpu.io.internal.csv;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileSchema;
import dev.reactorgpu.io.internal.filescan.FileStreams;
import dev.reactorgpu.io.internal.filescan.InputFormat;
import dev.reactorgpu.io.internal.filescan.RecordException;
import dev.reactorgpu.io.internal.filescan.SchemaOptions;
import dev.reactorgpu.io.internal.listing.Sidecars;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.text.TextFile;
import dev.reactorgpu.io.internal.text.TextReader;
import java.nio.charset.Charset;
import java.util.List;

/**
 * CSV, with a user's options.
 *
 * @param charsetName since a charset cannot be shipped
 */
public record CsvFormat(String charsetName, LayoutOptions layout, ValueOptions values) implements InputFormat {
    public static final CsvFormat DEFAULTS = new CsvFormat(UTF_8.name(), LayoutOptions.DEFAULTS, ValueOptions.DEFAULTS);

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
    public FileSchema resolve(SchemaOptions options, List<InputFile> files) {
        return new SchemaInference(this, options).of(files);
    }

    /** The top of one file, which has no names if the file is empty. It blocks. */
    public CsvHeader header(InputFile file) {
        try (TextReader reader = new TextReader(new TextFile(file, charset()), bytes -> {
            throw new IllegalStateException("A header is read without pieces");
        })) {
            return HeaderReader.read(reader, layout, List.of());
        } catch (RecordException e) {
            throw e.explain();
        }
    }

    Charset charset() {
        return Charset.forName(charsetName);
    }
}
