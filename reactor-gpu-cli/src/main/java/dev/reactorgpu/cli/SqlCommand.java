package dev.reactorgpu.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.iceberg.IcebergSource;
import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSink;
import dev.reactorgpu.io.WrittenFile;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.sql.SqlContext;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Reader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "sql", description = "Run SQL over datasets. Without a query, it is a shell.")
final class SqlCommand extends BaseCommand {
    private static final int MOST_ROWS = 1_000_000;

    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "QUERY",
            description = "It can have a path in the place of a table: FROM 'sales.csv'.")
    @Nullable
    String query;

    @Option(
            names = "--file",
            paramLabel = "FILE",
            description = "Read the queries from a UTF-8 file, with semicolons between them.")
    @Nullable
    Path file;

    @Option(
            names = "--table",
            paramLabel = "NAME=PATH",
            description = "A table: a file, folder or glob, local or s3://. It may be repeated.")
    List<String> tables = new ArrayList<>();

    @Option(
            names = "--output",
            paramLabel = "FOLDER",
            description = "Write the result as a dataset, or to iceberg:NAME.")
    @Nullable
    String target;

    @Option(names = "--rows", paramLabel = "N", description = "The most rows of a printed table (default: 100).")
    int rows = 100;

    @Mixin
    SourceOptions input = new SourceOptions();

    @Mixin
    SinkOptions output = new SinkOptions();

    @Mixin
    FormatOptions format = new FormatOptions();

    @Mixin
    PartitionOption partitions = new PartitionOption();

    private boolean has(String option) {
        return requireNonNull(spec).commandLine().getParseResult().hasMatchedOption(option);
    }

    @Override
    void checkOptions() {
        require(query == null || file == null, "Give either a query or --file.");
        require(
                rows >= 0 && rows <= MOST_ROWS,
                "--rows must be from 0 to " + MOST_ROWS + ". --output writes any number.");
        Set<String> names = new HashSet<>();
        for (String table : tables) {
            require(table.matches("(?s)[^=]+=.+"), "--table takes NAME=PATH, but is " + table + ".");
            require(
                    names.add(table.split("=")[0].toLowerCase(Locale.ROOT)),
                    "--table has the name " + table.split("=")[0] + " twice.");
        }
        for (String option : List.of(
                "--mode",
                "--compression",
                "--max-file-size",
                "--max-open-files",
                "--partition-by",
                "--upsert-by",
                "--table-property")) {
            require(target != null || !has(option), option + " needs --output.");
        }
        require(
                target != null
                        || !has("--format")
                        || format.format == DataFormat.CSV
                        || format.format == DataFormat.JSONL,
                "Without --output, --format can be csv or jsonl.");
        format.check(this);
    }

    @Override
    void run(GpuContext gpu, CommandLine command) throws IOException {
        SqlContext sql = SqlContext.create().allowPaths(this::scan);
        tables.forEach(table -> sql.register(table.split("=")[0], scan(table.split("=", 2)[1])));
        if (input.catalog.isGiven()) {
            sql.allowCatalog(IcebergSource.tablesOf(input.catalog.open(input.s3)));
        }
        SqlPrinter printer = new SqlPrinter(sql, gpu, rows);
        if (query == null && file == null && target == null && !has("--format") && Job.isTerminal()) {
            new SqlShell(
                            printer,
                            command.getOut(),
                            failure -> requireNonNull(main).report(failure, command.getErr()))
                    .run();
            return;
        }
        List<String> statements = SqlScript.of(text()).all();
        require(!statements.isEmpty(), "There is no query.");
        require(
                statements.size() == 1 || target == null,
                "--output takes one query, and not " + statements.size() + ".");
        try (Job job = new Job(command, gpu)) {
            for (String statement : statements) {
                if (target != null) {
                    job.summarize(job.await(output.open(target, format, partitions.keys, input)
                            .write(sql.query(statement).toFlux(gpu))));
                } else if (has("--format")) {
                    print(job, sql.query(statement), gpu, command.getOut());
                } else {
                    job.await(printer.lines(statement)).forEach(command.getOut()::println);
                }
            }
        }
    }

    /** An option for text applies to the tables that have its format. */
    private Frame scan(String location) {
        return input.input(location, List.of()).frame();
    }

    private String text() {
        if (query != null) {
            return query;
        }
        try {
            // Editors on Windows begin a file with a byte order mark.
            return UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(file == null ? System.in.readAllBytes() : Files.readAllBytes(file)))
                    .toString()
                    .replaceFirst("^\uFEFF", "");
        } catch (IOException e) {
            throw new GpuException(
                    "Cannot read " + (file == null ? "the standard input" : file) + " as UTF-8 text: " + e, e);
        }
    }

    private FileSink<?> sink(String folder) {
        return format.applyTo(output.folder(folder, format.format, input));
    }

    /** Through a temporary file, so that nothing is printed of a query that fails. */
    private void print(Job job, Frame frame, GpuContext gpu, PrintWriter out) throws IOException {
        Path folder = Files.createTempDirectory("reactor-gpu-sql");
        try {
            for (WrittenFile written : job.await(
                            frame.write(gpu, sink(folder.toString()).maxFileSize(Long.MAX_VALUE)))
                    .files()) {
                try (Reader text = Files.newBufferedReader(Path.of(written.path()))) {
                    text.transferTo(out);
                }
            }
            out.flush();
        } finally {
            Folders.delete(folder);
        }
    }
}
