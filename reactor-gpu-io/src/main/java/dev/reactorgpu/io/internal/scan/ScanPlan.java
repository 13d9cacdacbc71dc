package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.io.internal.filter.Condition;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What a plan asks of one scan of a {@link DatasetFooters}. All but the columns only lets it leave out rows.
 *
 * @param withRowIds whether {@link RowIds} follow the columns
 * @param late asked again before each batch is fetched, so it may grow stricter while the scan runs. It is on columns that are read
 * @param order if set, rows may come in any order, and those that are first in this one make {@code late} stricter
 * @param tests may grow while the scan runs
 */
public record ScanPlan(
        List<String> columns,
        boolean withRowIds,
        Condition pruning,
        @Nullable Supplier<Condition> late,
        @Nullable RowGroupOrder order,
        @Nullable Supplier<List<RowTest>> tests) {}
