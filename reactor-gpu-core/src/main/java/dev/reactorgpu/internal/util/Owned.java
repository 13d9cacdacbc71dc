package dev.reactorgpu.internal.util;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Closes what was added to it, last first, unless it was handed on. For one thread. */
public final class Owned implements Resource {
    private final List<AutoCloseable> items = new ArrayList<>();

    public <T extends AutoCloseable> T add(T item) {
        items.add(item);
        return item;
    }

    /** Forgets all items, because the result now owns them. */
    public <T> T handOver(T result) {
        items.clear();
        return result;
    }

    @Override
    public void close() {
        List<AutoCloseable> reversed = new ArrayList<>(items);
        items.clear();
        Collections.reverse(reversed);
        closeAll(reversed);
    }

    /** Closes every item, even if some fail, and then throws the first failure. */
    public static void closeAll(Iterable<? extends AutoCloseable> items) {
        RuntimeException failure = null;
        for (AutoCloseable item : items) {
            try {
                item.close();
            } catch (Exception e) {
                if (failure == null) {
                    failure = e instanceof RuntimeException unchecked ? unchecked : new IllegalStateException(e);
                } else if (failure != e) {
                    failure.addSuppressed(e);
                }
            }
        }
        if (failure != null) {
            throw failure;
        }
    }
}
