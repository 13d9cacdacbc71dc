package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.util.Resource;

/** What a {@link SpillableBuffer} can keep. */
public interface HeldTable<T extends HeldTable<T>> extends Resource {
    long bytes();

    /** A second reference, with an owner of its own, which the scope's end closes at the latest. */
    T share(Scope scope);
}
