package dev.reactorgpu.ops.internal.expr;

import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A column of a plan. Two are the same column if their ids are equal, whatever they are called.
 *
 * @param label what plans and errors show. For a column that a source gives or the user sees, it is the name
 */
public record Symbol(long id, String label, ValueType type) implements Term {
    private static final AtomicLong SCRATCH_IDS = new AtomicLong();

    /** A column for an operator's own use. Its id is negative, so it differs from those of any plan. It holds only in this process. */
    public static Symbol scratch(String purpose, ValueType type) {
        return new Symbol(SCRATCH_IDS.decrementAndGet(), "$" + purpose, type);
    }

    public boolean isScratch() {
        return id < 0;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Symbol symbol && symbol.id == id;
    }

    @Override
    public int hashCode() {
        return Long.hashCode(id);
    }

    @Override
    public String toString() {
        return label;
    }
}
