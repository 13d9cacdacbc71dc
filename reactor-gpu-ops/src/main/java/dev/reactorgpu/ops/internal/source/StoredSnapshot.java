package dev.reactorgpu.ops.internal.source;

import java.util.Set;

/** Rows in files or in a cache. They can be read again and by column, and a condition skips some of those that fail it. */
public interface StoredSnapshot extends TableSnapshot {
    @Override
    default Set<Capability> capabilities() {
        return Set.of(Capability.PROJECTION, Capability.REREAD);
    }

    @Override
    default Pushdown pushdown(ColumnPredicate condition) {
        return Pushdown.INEXACT;
    }
}
