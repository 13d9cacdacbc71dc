package dev.reactorgpu.jmh.convert;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.jmh.clicks.ClickLogCommand;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Pyarrow;
import dev.reactorgpu.jmh.job.Sql;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** The click log as DuckDB writes it in a text format, beside the Parquet files that it was made from. */
record ClickText(TextFormat format, Path root) {
    private static final long MOST_ROWS_IN_FILE = 1_000_000;

    /** Generates it, unless the parent has it already. The size and the number of files are approximate. */
    static ClickText in(Path parent, TextFormat format, long bytes, int files) throws IOException {
        long rows = Math.max(1, bytes / format.bytesInRow);
        String name = format.extension() + " of " + rows + " rows in " + files;
        return new ClickText(
                format, Folders.keptIn(parent, name, root -> new ClickText(format, root).generate(rows, files)));
    }

    private void generate(long rows, int files) {
        long rowsInFile = Math.min(MOST_ROWS_IN_FILE, rows / Threads.cores() + 1);
        Folders.fill(List.of(original(), folder()), () -> {
            Pyarrow.runScript(
                    ClickLogCommand.class, "generate.py", List.of(Threads.cores(), original(), rows, rowsInFile));
            String split =
                    ", FILE_EXTENSION " + format.extension() + ", FILE_SIZE_BYTES " + rows * format.bytesInRow / files;
            Sql.run("COPY (FROM " + Sql.files(original()) + ") TO "
                    + Sql.literal(files == 1 ? folder().resolve("clicks." + format.extension()) : folder())
                    + " (FORMAT " + format.inDuckDb + (files == 1 ? "" : split) + ")");
        });
    }

    Path original() {
        return root.resolve("original");
    }

    Path folder() {
        return root.resolve("text");
    }

    List<File> files() {
        return List.of(requireNonNull(folder().toFile().listFiles((dir, name) -> name.endsWith(format.extension()))));
    }

    /**
     * As a table in DuckDB, with the types that we infer. DuckDB's own choice for the ids in JSON is 128 bits, which it
     * rounds to doubles in Parquet.
     */
    String table() {
        String columns = Sql.run("DESCRIBE FROM " + Sql.files(original())).stream()
                .map(column -> column.get(0) + ": "
                        + Sql.literal(String.valueOf(column.get(1)).replaceFirst(".*INT.*", "BIGINT")))
                .collect(Collectors.joining(", ", "{", "}"));
        return "read_" + format.inDuckDb + "(" + Sql.literal(folder() + "/*." + format.extension()) + ", columns = "
                + columns + ")";
    }
}
