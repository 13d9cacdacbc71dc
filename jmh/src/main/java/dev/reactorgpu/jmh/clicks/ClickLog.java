package dev.reactorgpu.jmh.clicks;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Pyarrow;
import dev.reactorgpu.jmh.suite.Query;
import dev.reactorgpu.jmh.suite.Suite;
import dev.reactorgpu.ops.Frame;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** One table of 13 columns, which {@code generate.py} writes with Zstd. */
record ClickLog(Path folder, long rows) implements Suite {
    private static final String TABLE = "clicks";
    private static final List<ClickQuery> QUERIES = Stream.concat(
                    ClickQueries.ALL.stream(), AnalyticsQueries.ALL.stream())
            .toList();
    private static final int ROWS_IN_FILE = 1_000_000;

    @Override
    public String title() {
        return "Queries on a click log";
    }

    @Override
    public Path root() {
        return folder.resolve("rows-" + rows);
    }

    private Path table() {
        return root().resolve(TABLE);
    }

    @Override
    public List<String> tableNames() {
        return List.of(TABLE);
    }

    @Override
    public boolean isComplete() {
        return Folders.isComplete(table());
    }

    @Override
    public void generate(Supplier<GpuContext> contexts) {
        Folders.fill(
                List.of(table()),
                () -> Pyarrow.runScript(
                        ClickLog.class, "generate.py", List.of(Threads.cores(), table(), rows, ROWS_IN_FILE)));
    }

    @Override
    public int queryCount() {
        return QUERIES.size();
    }

    @Override
    public Query query(int number, Function<String, Frame> tables) {
        return QUERIES.get(number - 1).on(tables.apply(TABLE));
    }

    @Override
    public List<String> sql(int number) {
        return List.of(QUERIES.get(number - 1).sql());
    }
}
