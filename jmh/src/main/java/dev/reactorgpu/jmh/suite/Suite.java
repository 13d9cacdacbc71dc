package dev.reactorgpu.jmh.suite;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.ops.Frame;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** Tables of Parquet files, and queries on them that are numbered from 1. */
public interface Suite {
    String title();

    /** The folder that has a folder for each table. */
    Path root();

    List<String> tableNames();

    boolean isComplete();

    /** Writes what is missing. A context that it opens is its own to close. */
    void generate(Supplier<GpuContext> contexts);

    int queryCount();

    /** What people call a query. The parts of one have a letter after its number. */
    default String label(int number) {
        return String.valueOf(number);
    }

    /** Takes the frame of each table by its name. */
    Query query(int number, Function<String, Frame> tables);

    default Frame scan(String table) {
        return Frame.scan(ParquetSource.of(root().resolve(table)));
    }

    /** The same rows as a query of DuckDB's. */
    default String rowsInDuckDb(String table) {
        return "FROM read_parquet(" + Sql.glob(root().resolve(table)) + ")";
    }

    /** The same query for DuckDB, which knows each table by its name. The last statement gives the answer. */
    List<String> sql(int number);

    default List<Path> files() {
        return tableNames().stream()
                .flatMap(name -> Folders.parquetFiles(root().resolve(name)).stream())
                .toList();
    }
}
