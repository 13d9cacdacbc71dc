package dev.reactorgpu.ops.internal.source;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostColumn;
import java.util.List;
import java.util.function.Consumer;

/** A test on a few of a scan's columns that every needed row passes. A source with a {@link RowFetcher} may run it first. Thread-safe. */
public interface RowCheck {
    List<String> columns();

    /** A guess at the share of rows that pass. */
    double selectivity();

    /**
     * Makes a task that owns the table and emits nothing.
     *
     * @param table has the test's columns, and then the ids of the rows
     * @param survivors borrows the ids of the rows that pass. It may hear of a row more than once
     */
    Task<TableHandle> apply(TableHandle table, Consumer<HostColumn> survivors);

    /** Says whether running it first saved more than it cost, for some of the rows. */
    void report(boolean paid);
}
