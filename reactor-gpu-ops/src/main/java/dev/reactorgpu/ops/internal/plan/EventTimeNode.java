package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Keeps state for as long as a watermark has not passed it, and leaves out the rows that come after that. All times and lengths are
 * int64 in the unit of the user's column.
 *
 * @param step its name in errors
 * @param identity what a stored position knows it by. It has all that must stay the same for a restart
 */
public record EventTimeNode(String step, String identity, Time time, Work work) implements UnaryNode {

    /**
     * How the watermark follows from the rows.
     *
     * @param partition if set, each of its {@code partitions} values has a time of its own, and the least counts
     * @param lateColumns what {@code onLate} gets
     */
    public record Time(
            Symbol column,
            long unitNanos,
            long lateness,
            long idleNanos,
            @Nullable Symbol partition,
            int partitions,
            @Nullable Consumer<GpuTable> onLate,
            List<Symbol> lateColumns) {}

    public sealed interface Work {
        List<Symbol> keys();
    }

    /** Drops a row if one before it has its keys, and a time at most {@code bound} from its own. */
    public record Distinct(List<Symbol> keys, long bound) implements Work {}

    /**
     * Aggregates the rows of each window.
     *
     * @param size of a window, or the gap that ends a session
     * @param hop between the starts of windows, of which one is at {@code origin}, or 0 for sessions
     * @param rows a scan that stands for the input's rows, each with the {@code start} and {@code end} of a window that it is in
     * @param groups makes the output of those
     */
    public record Windows(
            List<Symbol> keys, long size, long hop, long origin, Symbol start, Symbol end, Plan rows, Plan groups)
            implements Work {}

    @Override
    public Set<Trait> traits() {
        return work instanceof Distinct ? EnumSet.of(Trait.KEEPS_ORDER) : Set.of();
    }

    @Override
    public Requirements requirements() {
        return Requirements.of(new Distribution.Single());
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        List<Symbol> read = new ArrayList<>(Lists.concat(work.keys(), time.lateColumns));
        read.add(time.column);
        if (time.partition != null) {
            read.add(time.partition);
        }
        if (work instanceof Windows windows) {
            read.addAll(Lists.filter(windows.rows.symbols(), input::contains));
        }
        return read;
    }

    @Override
    public RowType output(RowType input) {
        return work instanceof Windows windows ? windows.groups.output() : input;
    }

    @Override
    public @Nullable Symbol sourceOf(Symbol output, RowType input) {
        return work instanceof Distinct ? output : null;
    }

    @Override
    public String describe() {
        return "EventTime " + identity;
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitEventTime(this, plan);
    }
}
