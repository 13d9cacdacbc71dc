package dev.reactorgpu.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdOutputStream;
import dev.reactorgpu.internal.host.Types;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;

/** Writes and reads the CSV files of tests. */
final class CsvFiles {
    private CsvFiles() {}

    /** Compresses it as its name says, in two members or frames. */
    static Path put(Path file, byte[] text) {
        try {
            Files.createDirectories(file.getParent());
            ByteArrayOutputStream stored = new ByteArrayOutputStream();
            int half = text.length / 2;
            for (byte[] part : List.of(Arrays.copyOf(text, half), Arrays.copyOfRange(text, half, text.length))) {
                try (OutputStream out = file.toString().endsWith(".gz")
                        ? new GZIPOutputStream(stored)
                        : file.toString().endsWith(".zst") ? new ZstdOutputStream(stored) : stored) {
                    out.write(part);
                }
            }
            return Files.write(file, stored.toByteArray());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Path put(Path file, String text) {
        return put(file, text.getBytes(UTF_8));
    }

    /** A header {@code n,text} and rows for the numbers from {@code from} on. */
    static String numbers(int from, int count) {
        return IntStream.range(from, from + count)
                .mapToObj(n -> n + ",\"row\n" + n + "\"\n")
                .collect(Collectors.joining("", "n,text\n", ""));
    }

    static CsvSource inPiecesOf(int bytes, CsvSource source) {
        return source.with(source.spec.withLargestPiece(bytes));
    }

    /** The name and the type of each column. */
    static String columns(FileSource source) {
        return source.schema().block().getFields().stream()
                .map(field -> field.getName() + " " + Types.describe(field))
                .collect(Collectors.joining(", "));
    }
}
