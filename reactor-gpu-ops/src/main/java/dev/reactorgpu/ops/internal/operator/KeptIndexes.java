package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.memory.TableCell;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.kernel.JoinIndex;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The indexes that joins have built over all rows of a table that does not change, for later joins on the same keys. One that has been
 * spilled is dropped, since building it again is faster than bringing it back. Thread-safe.
 */
public final class KeptIndexes implements Resource {
    private static final int MOST = 8;

    private final long rows;

    /** The least recently used comes first. Their handles are in no scope. */
    private final Map<Key, Index> indexes = new LinkedHashMap<>(16, 0.75f, true);

    private boolean closed;

    private record Key(List<String> columns, boolean nullsMatch) {}

    /** The parts of a {@link JoinIndex} that depend only on the keys. */
    record Index(PartitionedTable runs, @Nullable PartitionedTable bitmap, JoinIndex.Layout layout)
            implements Resource {
        List<PartitionedTable> tables() {
            return bitmap == null ? List.of(runs) : List.of(runs, bitmap);
        }

        Index share(UnaryOperator<PartitionedTable> share) {
            return new Index(share.apply(runs), bitmap == null ? null : share.apply(bitmap), layout);
        }

        @Override
        public void close() {
            Owned.closeAll(tables());
        }
    }

    /** For a table with so many rows. */
    public KeptIndexes(long rows) {
        this.rows = rows;
    }

    /** For a build side that has the table's rows in their order, unless some were skipped. */
    public Slot slot(List<String> columns, boolean nullsMatch) {
        return new Slot(new Key(columns, nullsMatch));
    }

    /** The place of the index over some keys. */
    public final class Slot {
        private final Key key;

        private Slot(Key key) {
            this.key = key;
        }

        /** Gives the query a reference of its own, if there is an index for so many rows. */
        @Nullable
        Index find(QueryContext query, long buildRows) {
            synchronized (KeptIndexes.this) {
                Index index = buildRows == rows ? indexes.get(key) : null;
                return index != null
                                && index.tables().stream()
                                        .allMatch(table -> table.handle().cell().isOnDevice())
                        ? index.share(query::share)
                        : null;
            }
        }

        /** Borrows an index that has just been built. */
        void offer(Index index) {
            try (Owned dropped = new Owned()) {
                synchronized (KeptIndexes.this) {
                    if (closed || index.runs.rows() != rows) {
                        return;
                    }
                    Index own = index.share(
                            table -> new PartitionedTable(table.handle().share(), table.columns(), null));
                    own.tables().forEach(table -> table.handle().cell().markCached());
                    Optional.ofNullable(indexes.put(key, own)).ifPresent(dropped::add);
                    if (indexes.size() > MOST) {
                        dropped.add(requireNonNull(
                                indexes.remove(indexes.keySet().iterator().next())));
                    }
                }
            }
        }
    }

    /** The data of all indexes just now. */
    public synchronized List<TableCell> cells() {
        return indexes.values().stream()
                .flatMap(index -> index.tables().stream())
                .map(table -> table.handle().cell())
                .toList();
    }

    @Override
    public void close() {
        try (Owned dropped = new Owned()) {
            synchronized (this) {
                closed = true;
                indexes.values().forEach(dropped::add);
                indexes.clear();
            }
        }
    }
}
