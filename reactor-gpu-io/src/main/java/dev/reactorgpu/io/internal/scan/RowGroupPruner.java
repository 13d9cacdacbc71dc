package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.filter.RowFilter;
import dev.reactorgpu.io.internal.filter.RowSets;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * Rules out row groups and rows by what a file has beside its data pages: statistics, bloom filters, dictionaries and page
 * indexes. It serves one scan, and learns which look-ups pay there. Thread-safe, and it blocks.
 */
final class RowGroupPruner {
    private final Engine engine;
    private final ParquetDataset dataset;
    private final Predicate<RowGroupRead> isWorthSelecting;
    private final Map<BudgetKey, LookupBudget> budgets = new ConcurrentHashMap<>();

    private record BudgetKey(Counter kind, String column) {}

    /** @param isWorthSelecting whether reading only the selected rows is faster than reading them all */
    RowGroupPruner(Engine engine, ParquetDataset dataset, Predicate<RowGroupRead> isWorthSelecting) {
        this.engine = engine;
        this.dataset = dataset;
        this.isWorthSelecting = isWorthSelecting;
    }

    List<RowGroupRead> prune(List<RowGroupRead> rowGroups, RowFilter filter) {
        Map<String, List<RowFilter.ColumnTest>> tests = filter.tests()
                .collect(Collectors.groupingBy(RowFilter.ColumnTest::column, LinkedHashMap::new, Collectors.toList()));
        int threads = rowGroups.isEmpty() ? 1 : rowGroups.get(0).input(engine).threads();
        return Parallel.map(rowGroups, threads, rowGroup -> {
                    try (Owned owned = new Owned()) {
                        return new Search(rowGroup, filter, owned).run(tests);
                    } catch (RuntimeException e) {
                        throw Malformed.in(rowGroup.file().path(), e);
                    }
                })
                .stream()
                .filter(rowGroup -> rowGroup.rows() > 0)
                .toList();
    }

    /** What has been learnt about one row group. */
    private final class Search {
        private final RowGroupRead rowGroup;
        private final RowFilter filter;
        private final Owned owned;
        private final Map<String, Bounds> bounds = new HashMap<>();
        private final Set<RowFilter.ColumnTest> refuted = Collections.newSetFromMap(new IdentityHashMap<>());
        private final List<LookupOutcome> lookups = new ArrayList<>();

        /** A look-up that was made, and whether it found anything. */
        private record LookupOutcome(LookupBudget budget, long cost, boolean found) {}

        Search(RowGroupRead rowGroup, RowFilter filter, Owned owned) {
            this.rowGroup = rowGroup;
            this.filter = filter;
            this.owned = owned;
        }

        RowGroupRead run(Map<String, List<RowFilter.ColumnTest>> tests) {
            tests.values().stream()
                    .flatMap(List::stream)
                    .filter(test -> !test.mayMatch(this::bounds))
                    .forEach(refuted::add);
            if (rowGroup.rows() == 0 || !mayMatch()) {
                return rowGroup.withRows(new RowRanges());
            }
            List<ChunkLookups> chunks = new ArrayList<>();
            tests.forEach((name, ofColumn) -> {
                Binding column = dataset.storedColumn(rowGroup.footer(), name);
                if (column != null
                        && column.node().isLeaf()
                        && !(column.node().field().getType() instanceof ArrowType.Null)) {
                    chunks.add(new ChunkLookups(engine, rowGroup, column, bounds(name), ofColumn, refuted));
                }
            });
            for (ChunkLookups chunk : chunks) {
                if (chunk.suitsBloomFilter()
                        && rulesOutAll(Counter.ROWS_SKIPPED_BY_BLOOM_FILTER, chunk, chunk::askBloomFilter)) {
                    return finish(Counter.ROWS_SKIPPED_BY_BLOOM_FILTER, rowGroup.withRows(new RowRanges()));
                }
            }
            for (ChunkLookups chunk : chunks) {
                if (chunk.suitsDictionary()
                        && rulesOutAll(Counter.ROWS_SKIPPED_BY_DICTIONARY, chunk, chunk::askDictionary)) {
                    return finish(Counter.ROWS_SKIPPED_BY_DICTIONARY, rowGroup.withRows(new RowRanges()));
                }
            }
            return finish(Counter.ROWS_SKIPPED_BY_PAGE_INDEX, byPages(chunks));
        }

        private Bounds bounds(String column) {
            return bounds.computeIfAbsent(
                    column,
                    name -> dataset.bounds(rowGroup.file(), rowGroup.footer(), rowGroup.metadata(), name, owned));
        }

        private boolean mayMatch() {
            return filter.holds(test -> !refuted.contains(test));
        }

        private boolean rulesOutAll(Counter kind, ChunkLookups chunk, Runnable lookup) {
            attempt(kind, chunk, () -> {
                int before = refuted.size();
                lookup.run();
                return refuted.size() > before;
            });
            return !mayMatch();
        }

        private RowGroupRead byPages(List<ChunkLookups> chunks) {
            IdentityHashMap<RowFilter.ColumnTest, RowRanges> candidates = new IdentityHashMap<>();
            for (ChunkLookups chunk : chunks) {
                if (chunk.suitsPageIndex()) {
                    attempt(Counter.ROWS_SKIPPED_BY_PAGE_INDEX, chunk, () -> chunk.askPageIndex(candidates));
                }
            }
            if (candidates.isEmpty()) {
                return rowGroup;
            }
            RowRanges all = RowRanges.of(0, (int) rowGroup.metadata().num_rows);
            RowRanges rows = filter.rows(
                    all, test -> refuted.contains(test) ? new RowRanges() : candidates.getOrDefault(test, all));
            RowRanges selection = rowGroup.selection();
            if (selection != null) {
                return rowGroup.withRows(RowSets.intersection(selection, rows));
            }
            RowGroupRead narrowed = rowGroup.withRows(rows);
            return rows.rows() == 0 || isWorthSelecting.test(narrowed) ? narrowed : rowGroup;
        }

        private void attempt(Counter kind, ChunkLookups chunk, BooleanSupplier lookup) {
            LookupBudget budget = budgets.computeIfAbsent(new BudgetKey(kind, chunk.name()), key -> new LookupBudget());
            if (!budget.allows(readCost())) {
                engine.counters().add(Counter.DECLINED_LOOKUPS, 1);
                return;
            }
            long before = chunk.cost();
            boolean found = false;
            try {
                found = lookup.getAsBoolean();
            } catch (Malformed e) {
                // The rows are read without it. If they need it too, that read names the damage.
                engine.counters().add(Counter.UNUSABLE_INDEXES, 1);
            }
            lookups.add(new LookupOutcome(budget, chunk.cost() - before, found));
        }

        private long readCost() {
            return rowGroup.storedBytes()
                    + (long) rowGroup.chunks().size() * rowGroup.input(engine).requestBytes();
        }

        private RowGroupRead finish(Counter kind, RowGroupRead result) {
            long skipped = rowGroup.rows() - result.rows();
            engine.counters().add(kind, skipped);
            long saved = (long) ((double) readCost() * skipped / rowGroup.rows());
            lookups.forEach(lookup -> lookup.budget().settle(lookup.cost(), lookup.found() ? saved : 0));
            return result;
        }
    }
}
