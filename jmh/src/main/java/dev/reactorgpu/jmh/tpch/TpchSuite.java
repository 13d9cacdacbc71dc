package dev.reactorgpu.jmh.tpch;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.jmh.suite.Query;
import dev.reactorgpu.jmh.suite.Suite;
import dev.reactorgpu.ops.Frame;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/** The 22 queries on the tables of one scale and writer. */
record TpchSuite(TpchData data) implements Suite {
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
        return new Queries(data.scale(), tables).get(number);
    }

    @Override
    public List<String> sql(int number) {
        return ShippedQueries.statements(number, data.scale());
    }
}
