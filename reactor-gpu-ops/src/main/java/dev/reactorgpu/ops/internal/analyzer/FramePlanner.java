package dev.reactorgpu.ops.internal.analyzer;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.StateColumn;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.Reductions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.SlidingFrame;
import dev.reactorgpu.ops.internal.plan.WindowNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Plans the functions over frames in one order, so that no step holds the rows up to an unbounded end. From the partition's start, a
 * running state is read at the frame's end. Up to the partition's end, the same happens in the opposite order.
 */
final class FramePlanner {
    private final PlanBuilder rows;
    private final SymbolAllocator symbols;
    private final List<Symbol> partition;
    private final Ordering keys;
    /** The keys, and in the opposite order also what puts their ties in exactly the opposite order. */
    private final Ordering order;

    private final Symbol rowNumber;
    private final List<StateColumn> running = new ArrayList<>();
    private final Map<UnresolvedFrame, SlidingFrame> frames = new LinkedHashMap<>();
    private @Nullable FramePlanner reversed;

    FramePlanner(PlanBuilder rows, List<Symbol> partition, Ordering keys) {
        this(rows, partition, keys, keys);
    }

    private FramePlanner(PlanBuilder rows, List<Symbol> partition, Ordering keys, Ordering order) {
        this.rows = rows;
        this.partition = partition;
        this.keys = keys;
        this.order = order;
        symbols = rows.analyzer.symbols;
        rowNumber = symbols.hidden(ValueType.INT64);
    }

    /** Says which column will have each state column's value for the frame, which must not be the whole partition. */
    UnaryOperator<Symbol> aggregate(UnresolvedFrame frame, List<StateColumn> state, TermBuilder t) {
        if (frame.end() == null) {
            return reversed().aggregate(frame.reversed(), state, t);
        } else if (frame.start() != null) {
            sliding(frame, t).state().addAll(state);
            return UnaryOperator.identity();
        }
        running.addAll(state);
        Map<Symbol, Symbol> atEnd = new HashMap<>();
        state.forEach(column -> atEnd.put(column.symbol(), pick(frame, column.symbol(), SlidingFrame.Pick.LAST, t)));
        return column -> requireNonNull(atEnd.get(column));
    }

    /** The value in the frame's row with this number, as {@link SlidingFrame.Pick} counts. */
    Term value(UnresolvedFrame frame, Symbol value, int row, TermBuilder t) {
        if (row == SlidingFrame.Pick.LAST && frame.end() == null) {
            return reversed().value(frame.reversed(), value, 1, t);
        } else if (row == SlidingFrame.Pick.LAST || frame.start() != null) {
            return pick(frame, value, row, t);
        }
        Term wanted = t.choose(t.equal(rowNumber, Literal.of(row)), value, Literal.nullOf(value.type()));
        Symbol seen = symbols.hidden(value.type());
        running.add(new StateColumn(seen, Reductions.max(wanted), Reductions.max(seen)));
        return pick(frame.end() == null ? UnresolvedFrame.rowsUpTo(row - 1) : frame, seen, SlidingFrame.Pick.LAST, t);
    }

    private Symbol pick(UnresolvedFrame frame, Symbol value, int row, TermBuilder t) {
        if (frame.equals(UnresolvedFrame.rowsUpTo(0))) {
            return value;
        }
        Symbol output = symbols.hidden(value.type());
        sliding(frame, t).picks().add(new SlidingFrame.Pick(output, value, row));
        return output;
    }

    private SlidingFrame sliding(UnresolvedFrame frame, TermBuilder t) {
        return frames.computeIfAbsent(
                frame,
                unused -> new SlidingFrame(
                        rowNumber,
                        FrameEdges.start(frame, keys, t),
                        FrameEdges.end(frame, keys, t),
                        new ArrayList<>(),
                        new ArrayList<>(),
                        t.source()));
    }

    private FramePlanner reversed() {
        if (reversed == null) {
            Ordering opposite = new Ordering(
                    keys.keys(),
                    keys.orders().stream()
                            .map(key -> new SortOrder(!key.descending(), !key.nullsFirst()))
                            .toList());
            reversed = new FramePlanner(
                    rows,
                    partition,
                    opposite,
                    new Ordering(
                            Lists.concat(opposite.keys(), List.of(rowNumber)),
                            Lists.concat(opposite.orders(), List.of(new SortOrder(true, false)))));
        }
        return reversed;
    }

    /** Adds the nodes. All of one order come together, so they share one sort and see ties alike. */
    void finish() {
        if (running.isEmpty() && frames.isEmpty() && reversed == null) {
            return;
        }
        add(new WindowNode(partition, order, Map.of(WindowNode.Rank.ROW_NUMBER, rowNumber), List.of(), List.of()));
        if (!running.isEmpty()) {
            add(new WindowNode(partition, order, Map.of(), List.of(), List.copyOf(running)));
        }
        if (!frames.isEmpty()) {
            add(new WindowNode(partition, order, Map.of(), List.of(), List.of(), List.copyOf(frames.values())));
        }
        if (reversed != null) {
            reversed.finish();
        }
    }

    private void add(WindowNode node) {
        rows.extend(input -> Plan.of(node, input));
    }
}
