package dev.reactorgpu.jmh.tpch;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.jmh.tpch.data.Generator;
import dev.reactorgpu.ops.Frame;
import io.trino.tpch.TpchTable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** The eight tables at one scale, each as a folder of Parquet files. */
public record TpchData(Path folder, double scale, Writer writer) {
    private static final long ROWS_IN_FILE = 4_000_000;
    private static final String COMPLETE = "_SUCCESS";

    /** What writes the files. */
    public enum Writer {
        /** This project's sink, with Snappy. */
        SINK,
        /** DuckDB's {@code COPY} with its defaults, from the sink's files. It makes one file of each table. */
        DUCKDB
    }

    public TpchData(Path folder, double scale) {
        this(folder, scale, Writer.SINK);
    }

    public static List<String> tableNames() {
        return TpchTable.getTables().stream().map(TpchTable::getTableName).toList();
    }

    /** The folder that holds the tables. */
    public Path root() {
        return folder.resolve(
                "scale-" + BigDecimal.valueOf(scale).stripTrailingZeros().toPlainString()
                        + (writer == Writer.DUCKDB ? "-duckdb" : ""));
    }

    public Path table(String name) {
        return root().resolve(name);
    }

    public Frame scan(String name) {
        return Frame.scan(ParquetSource.of(table(name)));
    }

    /** The files of one table, as a string literal for DuckDB. */
    String glob(String name) {
        return Sql.literal(table(name) + "/*.parquet");
    }

    List<Path> files() {
        return tableNames().stream()
                .flatMap(name -> Folders.parquetFiles(table(name)).stream())
                .toList();
    }

    /** The writers that the footers name. */
    String createdBy() {
        String globs = tableNames().stream().map(this::glob).collect(Collectors.joining(", ", "[", "]"));
        return String.valueOf(
                Sql.run("SELECT string_agg(DISTINCT created_by, ' and ') FROM parquet_file_metadata(" + globs + ")")
                        .get(0)
                        .get(0));
    }

    private boolean exists(String name) {
        return Files.exists(table(name).resolve(COMPLETE));
    }

    public boolean isComplete() {
        return tableNames().stream().allMatch(this::exists);
    }

    /** Writes the tables that are missing. */
    public void generate(GpuContext gpu) {
        List<String> missing =
                tableNames().stream().filter(name -> !exists(name)).toList();
        if (missing.isEmpty()) {
            return;
        } else if (writer == Writer.DUCKDB) {
            TpchData original = new TpchData(folder, scale);
            original.generate(gpu);
            missing.forEach(name -> rewrite(original, name));
            return;
        }
        Generator generator = new Generator(scale, gpu);
        for (String name : missing) {
            ParquetSink.to(table(name))
                    .mode(WriteMode.OVERWRITE)
                    .compression(Compression.SNAPPY)
                    .maxFileRows(ROWS_IN_FILE)
                    .write(generator.tables(TpchTable.getTable(name)))
                    .block();
        }
    }

    private void rewrite(TpchData original, String name) {
        try {
            Folders.delete(table(name));
            Files.createDirectories(table(name));
            Sql.run("COPY (FROM read_parquet(" + original.glob(name) + ")) TO "
                    + Sql.literal(table(name).resolve(name + ".parquet")));
            Files.createFile(table(name).resolve(COMPLETE));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
