package dev.reactorgpu.jmh.tpch;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.jmh.suite.Query;
import dev.reactorgpu.jmh.suite.SqlQueries;
import dev.reactorgpu.jmh.suite.Suite;
import dev.reactorgpu.ops.Frame;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The 22 queries on the tables of one scale and writer. */
final class TpchSuite implements Suite {
    private final TpchData data;
    private final @Nullable SqlQueries asSql;
    private final Map<Integer, List<String>> texts = new HashMap<>();

    /** Takes whether to run the specification's text, and not frames that were written for speed. */
    TpchSuite(TpchData data, boolean runsSql) {
        this.data = data;
        asSql = runsSql ? new SqlQueries(TpchData.tableNames(), this::sql) : null;
    }

    @Override
    public String title() {
        return "Queries derived from TPC-H";
    }

    @Override
    public Path root() {
        return data.root();
    }

    @Override
    public List<String> tableNames() {
        return TpchData.tableNames();
    }

    @Override
    public boolean isComplete() {
        return data.isComplete();
    }

    @Override
    public void generate(Supplier<GpuContext> contexts) {
        try (GpuContext gpu = contexts.get()) {
            data.generate(gpu);
        }
    }

    @Override
    public int queryCount() {
        return Queries.COUNT;
    }

    @Override
    public Query query(int number, Function<String, Frame> tables) {
        return asSql != null ? asSql.get(number, tables) : new Queries(data.scale(), tables).get(number);
    }

    @Override
    public List<String> sql(int number) {
        return texts.computeIfAbsent(number, unused -> ShippedQueries.statements(number, data.scale()));
    }
}
