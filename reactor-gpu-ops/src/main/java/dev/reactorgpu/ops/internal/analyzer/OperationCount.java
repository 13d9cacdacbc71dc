package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Term;
import java.util.IdentityHashMap;

/** Counts the operations that a walk of a term meets. Some functions use an argument several times, so nesting them multiplies. */
public final class OperationCount {
    public static final int MOST = 100_000;

    private final IdentityHashMap<Term, Integer> known = new IdentityHashMap<>();

    public int of(Term term) {
        if (!(term instanceof Term.Call call)) {
            return 0;
        }
        Integer size = known.get(call);
        if (size == null) {
            size = (int) Math.min(
                    Integer.MAX_VALUE,
                    1 + call.arguments().stream().mapToLong(this::of).sum());
            known.put(call, size);
        }
        return size;
    }
}
