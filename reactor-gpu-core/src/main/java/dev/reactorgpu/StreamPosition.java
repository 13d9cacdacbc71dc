package dev.reactorgpu;

import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * How far a stream's output is complete. A restarted program reads the records after its {@link #offsets}, and gives the whole position to
 * its source, because it also says which windows were already emitted. It is immutable.
 */
public final class StreamPosition {
    private static final StreamPosition START = new StreamPosition(Progress.START);

    final Progress progress;

    StreamPosition(Progress progress) {
        this.progress = progress;
    }

    /** Before the first record. */
    public static StreamPosition start() {
        return START;
    }

    /** After the record with the given offset in each of these partitions. */
    public static StreamPosition after(Map<String, Long> offsets) {
        return new StreamPosition(new Progress(new Offsets(Map.copyOf(offsets)), List.of()));
    }

    /**
     * Reads what {@link #encode} made, in this release or an earlier one.
     *
     * @throws IllegalArgumentException for any other text
     */
    public static StreamPosition decode(String text) {
        return new StreamPosition(Progress.decode(text));
    }

    /** For each partition, the offset of the last record that need not be read again. One that is missing is read from its start. */
    public Map<String, Long> offsets() {
        return progress.offsets().last();
    }

    /** One entry of {@link #offsets}. The partition is known by its {@code toString()}. */
    public OptionalLong offset(Object partition) {
        Long last = offsets().get(partition.toString());
        return last == null ? OptionalLong.empty() : OptionalLong.of(last);
    }

    /** The whole position as ASCII without spaces, for a program that stores it itself. */
    public String encode() {
        return progress.encode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StreamPosition position && progress.equals(position.progress);
    }

    @Override
    public int hashCode() {
        return progress.hashCode();
    }

    @Override
    public String toString() {
        return "StreamPosition" + offsets();
    }
}
