package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Adds columns that depend on the rows before and after each row in its partition.
 *
 * @param partition none if all rows are one partition
 * @param order within a partition. Without a partition or an order, the rows count as they come
 * @param ranks the columns that number the rows
 * @param offsets the columns that have another row's value
 * @param running aggregate states of the partition's rows up to each row
 */
public record WindowNode(
        List<Symbol> partition,
        Ordering order,
        Map<Rank, Symbol> ranks,
        List<Offset> offsets,
        List<StateColumn> running,
        List<SlidingFrame> frames)
        implements UnaryNode {
    public WindowNode(
            List<Symbol> partition,
            Ordering order,
            Map<Rank, Symbol> ranks,
            List<Offset> offsets,
            List<StateColumn> running) {
        this(partition, order, ranks, offsets, running, List.of());
    }

    public enum Rank {
        ROW_NUMBER,
        RANK,
        DENSE_RANK
    }

    /** The value so many rows later, or earlier if that is negative, or null if the partition has no such row. */
    public record Offset(Symbol output, Symbol value, int rows) implements Serializable {
        @Override
        public String toString() {
            return (rows < 0 ? "lag(" : "lead(") + value + ", " + Math.abs(rows) + ") as " + output;
        }
    }

    /** Rows that tie can be numbered either way. */
    @Override
    public Set<Trait> traits() {
        return EnumSet.of(Trait.KEEPS_ORDER);
    }

    @Override
    public Requirements requirements() {
        Map<Symbol, SortOrder> keys = new LinkedHashMap<>();
        partition.forEach(key -> keys.put(key, SortOrder.ASCENDING));
        for (int i = 0; i < order.keys().size(); i++) {
            keys.putIfAbsent(order.keys().get(i), order.orders().get(i));
        }
        return new Requirements(Distribution.by(partition), Ordering.of(keys), null);
    }

    @Override
    public Collection<Symbol> reads(RowType input) {
        List<Symbol> read = new ArrayList<>(Lists.concat(partition, order.keys()));
        offsets.forEach(offset -> read.add(offset.value));
        running.forEach(column -> read.addAll(column.update().symbols()));
        frames.forEach(frame -> read.addAll(frame.reads()));
        return read;
    }

    @Override
    public RowType output(RowType input) {
        List<Symbol> added = new ArrayList<>(ranks.values());
        offsets.forEach(offset -> added.add(offset.output));
        added.addAll(StateColumn.symbols(running));
        frames.forEach(frame -> added.addAll(frame.outputs()));
        return input.concat(RowType.of(added));
    }

    @Override
    public String describe() {
        List<Object> columns = new ArrayList<>();
        ranks.forEach((rank, column) -> columns.add(rank.name().toLowerCase(Locale.ROOT) + " as " + column));
        columns.addAll(offsets);
        running.forEach(column -> columns.add("running " + column));
        columns.addAll(frames);
        return "Window by " + partition + " in the order " + order + " " + columns;
    }

    @Override
    public <R> R accept(PlanVisitor<R> visitor, Plan plan) {
        return visitor.visitWindow(this, plan);
    }
}
