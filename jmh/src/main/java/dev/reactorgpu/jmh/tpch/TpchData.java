package dev.reactorgpu.jmh.tpch;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Pyarrow;
import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.jmh.tpch.data.Generator;
import dev.reactorgpu.ops.Frame;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The eight tables at one scale, each as a folder of Parquet files. */
public record TpchData(Path folder, double scale, Writer writer) {
    private static final long ROWS_IN_FILE = 4_000_000;

    /** What writes the files. */
    public enum Writer {
        /** This project's sink, with Snappy. */
        SINK,
        /** DuckDB's {@code COPY} with its defaults, from the sink's files. It makes one file of each table. */
        DUCKDB,
        /** pyarrow with Zstd, nullable columns and otherwise its defaults, from each of the sink's files. */
        PYARROW_ZSTD;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT).replace('_', '-');
        }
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
                        + (writer == Writer.SINK ? "" : "-" + writer));
    }

    public Path table(String name) {
        return root().resolve(name);
    }

    public Frame scan(String name) {
        return Frame.scan(ParquetSource.of(table(name)));
    }

    private boolean exists(String name) {
        return Folders.isComplete(table(name));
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
        } else if (writer != Writer.SINK) {
            TpchData original = new TpchData(folder, scale);
            original.generate(gpu);
            Folders.fill(missing.stream().map(this::table).toList(), () -> rewrite(original, missing));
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

    private void rewrite(TpchData original, List<String> names) {
        if (writer == Writer.DUCKDB) {
            names.forEach(name -> Sql.run("COPY (FROM read_parquet(" + Sql.glob(original.table(name)) + ")) TO "
                    + Sql.literal(table(name).resolve(name + ".parquet"))));
        } else {
            List<Object> arguments = new ArrayList<>(List.of(Threads.cores(), original.root(), root()));
            arguments.addAll(names);
            Pyarrow.runScript(TpchData.class, "rewrite.py", arguments);
        }
    }
}
