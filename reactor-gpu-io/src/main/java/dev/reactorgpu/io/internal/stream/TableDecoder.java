package dev.reactorgpu.io.internal.stream;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Resource;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Makes tables of the frames of one body. Calls come one after the other, on threads that may block. */
public interface TableDecoder<F> extends Resource {
    /** Takes a frame, once {@link #next} has given all tables of the last. */
    void accept(F frame);

    /** A table that the caller owns, or null if the frame has no more. */
    @Nullable
    HostTable next();

    /** Of all tables. It is null until a frame has told it. */
    @Nullable
    Schema schema();
}
