package dev.reactorgpu.internal.engine;

import dev.reactorgpu.internal.util.Resource;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The tables of a context that subscriptions share. Each lives from its first lease to its last. Thread-safe. */
public final class SharedTables {
    private final Map<Object, Entry> entries = new HashMap<>();

    /** Its own lock is held while it loads, so that only those who want this table wait. */
    private static final class Entry {
        /** Guarded by the lock of all entries. */
        int leases;

        private @Nullable TableHandle table;

        synchronized TableHandle load(Supplier<TableHandle> loader) {
            if (table == null) {
                table = loader.get();
            }
            return table;
        }

        synchronized void free() {
            if (table != null) {
                table.close();
            }
        }
    }

    /** Lends a table until it is closed, which must happen once. */
    public record Lease(TableHandle table, Resource release) implements Resource {
        @Override
        public void close() {
            release.close();
        }
    }

    /** Blocks until the key's table is there. A failure is not kept: the next caller loads again. */
    public Lease lease(Object key, Supplier<TableHandle> loader) {
        Entry entry = enter(key);
        try {
            return new Lease(entry.load(loader), () -> leave(key, entry));
        } catch (Throwable e) {
            leave(key, entry);
            throw e;
        }
    }

    private synchronized Entry enter(Object key) {
        Entry entry = entries.computeIfAbsent(key, unused -> new Entry());
        entry.leases++;
        return entry;
    }

    private void leave(Object key, Entry entry) {
        synchronized (this) {
            if (--entry.leases > 0) {
                return;
            }
            entries.remove(key);
        }
        entry.free();
    }
}
