package dev.reactorgpu.ops.internal.source.parquet;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.io.internal.scan.RowTest;
import dev.reactorgpu.ops.internal.source.RowCheck;
import java.util.List;
import java.util.function.Consumer;

/** A plan's check as a Parquet scan takes it. Those of one check are equal. */
record ParquetRowTest(RowCheck check) implements RowTest {
    static List<RowTest> of(List<RowCheck> checks) {
        return checks.stream().<RowTest>map(ParquetRowTest::new).toList();
    }

    @Override
    public List<String> columns() {
        return check.columns();
    }

    @Override
    public double selectivity() {
        return check.selectivity();
    }

    @Override
    public Task<TableHandle> apply(TableHandle table, Consumer<HostColumn> survivors) {
        return check.apply(table, survivors);
    }

    @Override
    public void report(boolean paid) {
        check.report(paid);
    }
}
