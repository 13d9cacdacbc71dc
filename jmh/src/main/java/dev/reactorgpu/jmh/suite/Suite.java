package dev.reactorgpu.jmh.suite;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.jmh.job.Folders;
import java.nio.file.Path;
import java.util.List;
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

    Query query(int number);

    /** The same query for DuckDB, which has a view of each table. The last statement gives the answer. */
    List<String> sql(int number);

    default List<Path> files() {
        return tableNames().stream()
                .flatMap(name -> Folders.parquetFiles(root().resolve(name)).stream())
                .toList();
    }
}
