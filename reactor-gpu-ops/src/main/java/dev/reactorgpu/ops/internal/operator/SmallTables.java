package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Sizes;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Merges small tables on their way to an operator that holds them, because no budget counts the heap that each takes. The first thousand
 * pass as they are, so most plans never pay for it. It keeps the order of the rows.
 */
public final class SmallTables extends Gathering {
    static final int PASSED = 1024;
    private static final long MERGED_BYTES = Sizes.MIB;
    private static final long POLL_NANOS = Duration.ofMillis(20).toNanos();

    private final long target;
    private final @Nullable LongSupplier longestHold;
    private @Nullable HashPartition partition;
    private int passed;
    private long held;

    private SmallTables(OperatorContext context, @Nullable LongSupplier longestHold) {
        super(context);
        this.longestHold = longestHold;
        target = Math.min(MERGED_BYTES, context.query().batchBytes());
    }

    /** For an operator that waits for the end of its input. */
    public static Flux<PartitionedTable> merge(OperatorContext context, Flux<PartitionedTable> input) {
        return Stages.apply(input, Stages.Options.named(context.name()), () -> new SmallTables(context, null));
    }

    /** For one that may stream. Rows are held back for no more nanoseconds of waiting for input than the supplier says by then. */
    public static Flux<PartitionedTable> merge(
            OperatorContext context, Flux<PartitionedTable> input, LongSupplier longestHold) {
        return Stages.apply(input, Stages.Options.named(context.name()), () -> new SmallTables(context, longestHold));
    }

    @Override
    public List<Task<PartitionedTable>> accept(PartitionedTable table) {
        held = isEmpty() ? 0 : held;
        if (table.isMarker() || table.bytes() > target / 2 || isDue()) {
            return flushBefore(table);
        } else if (passed < PASSED) {
            passed++;
            return flushBefore(table);
        }
        boolean fits = bytes() + table.bytes() <= target && Objects.equals(partition, table.partition());
        List<Task<PartitionedTable>> tasks = fits ? List.of() : flush();
        partition = table.partition();
        add(table);
        return tasks;
    }

    private boolean isDue() {
        return longestHold != null && held >= longestHold.getAsLong();
    }

    @Override
    public long patience() {
        return longestHold == null || isEmpty() ? Long.MAX_VALUE : POLL_NANOS;
    }

    @Override
    public List<Task<PartitionedTable>> waited(long nanos) {
        held += nanos;
        return isDue() ? flush() : List.of();
    }
}
