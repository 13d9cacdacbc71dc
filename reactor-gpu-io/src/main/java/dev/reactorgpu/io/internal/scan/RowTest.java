package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostColumn;
import java.util.List;
import java.util.function.Consumer;

/** A test on a few of a scan's columns, which every row that the plan needs will pass. Thread-safe. */
public interface RowTest {
    List<String> columns();

    /** A guess at the share of rows that pass. */
    double selectivity();

    /**
     * Makes a task that owns the table and emits nothing.
     *
     * @param table has the test's columns, and then {@link RowIds}
     * @param survivors borrows the ids of the rows that pass. It may hear of a row more than once
     */
    Task<TableHandle> apply(TableHandle table, Consumer<HostColumn> survivors);

    /** Says whether reading the test's columns first saved more than it cost, for some row groups. */
    void report(boolean paid);
}
