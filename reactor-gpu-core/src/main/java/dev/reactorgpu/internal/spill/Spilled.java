package dev.reactorgpu.internal.spill;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Resource;
import java.util.function.Function;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;

/** A table in host memory or on disk. */
public interface Spilled extends Resource {
    /** Copies the table into one block from {@code memory}. */
    HostTable copy(LongFunction<ArrowBuf> memory);

    /** Lends the table to {@code reader}, without a copy where it is in memory. */
    <T> T read(Function<HostTable, T> reader);

    /** What it takes in host memory. */
    long bytes();
}
