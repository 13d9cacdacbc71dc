package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.TableOperator;
import java.util.List;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;

/**
 * The common steps of {@link Frame} as operators for {@link Flux#transform}. Each owns its input tables and runs in their
 * context, so an input must have at least one table, if need be without rows.
 */
public final class Relational {
    private Relational() {}

    /** Several steps as one operator, which lets the planner see them together. They cannot scan files. {@code steps} runs on the thread that applies the operator. */
    public static TableOperator plan(UnaryOperator<Frame> steps) {
        requireNonNull(steps);
        return tables -> steps.apply(Frame.from(tables)).toFluxWhereTheTablesAre();
    }

    /** See {@link Frame#filter}. */
    public static TableOperator filter(Expr condition) {
        return plan(frame -> frame.filter(condition));
    }

    /** See {@link Frame#select(Expr...)}. */
    public static TableOperator project(Expr... columns) {
        return plan(frame -> frame.select(columns).named("project"));
    }

    /** See {@link Frame#explode}. */
    public static TableOperator explode(String column) {
        return plan(frame -> frame.explode(column));
    }

    /** See {@link Frame#limit}. */
    public static TableOperator limit(long rows) {
        return plan(frame -> frame.limit(rows));
    }

    /** See {@link Frame#offset}. */
    public static TableOperator offset(long rows) {
        return plan(frame -> frame.offset(rows));
    }

    /** See {@link Frame#sample}. */
    public static TableOperator sample(double fraction, long seed, String... keys) {
        return plan(frame -> frame.sample(fraction, seed, keys));
    }

    /** See {@link Frame#union}. */
    public static TableOperator union(Flux<GpuTable> other) {
        return plan(frame -> frame.union(Frame.from(other)));
    }

    /** See {@link Frame#distinct}. */
    public static TableOperator distinct() {
        return plan(Frame::distinct);
    }

    /** See {@link Frame#distinctOn(List, SortKey...)}. */
    public static TableOperator distinctOn(List<String> keys, SortKey... order) {
        return plan(frame -> frame.distinctOn(keys, order));
    }

    /** See {@link Frame#repartition}. */
    public static TableOperator repartition(int count, String... keys) {
        return plan(frame -> frame.repartition(count, keys));
    }

    /** See {@link Frame#rebatch}. */
    public static TableOperator rebatch(int rows) {
        return plan(frame -> frame.rebatch(rows));
    }

    /** See {@link Frame#groupBy(String...)}. Without keys it is {@link Frame#aggregate}. */
    public static TableOperator aggregate(List<String> keys, Aggregate... aggregates) {
        return plan(frame ->
                frame.groupBy(keys.toArray(String[]::new)).aggregate(aggregates).named("aggregate"));
    }

    /** See {@link Frame#join}. */
    public static TableOperator join(Flux<GpuTable> right, JoinType type, JoinOn on) {
        return plan(frame -> frame.join(Frame.from(right), type, on));
    }

    /** See {@link Frame#crossJoin}. */
    public static TableOperator crossJoin(Flux<GpuTable> right) {
        return plan(frame -> frame.crossJoin(Frame.from(right)));
    }

    /** See {@link Frame#sort}. */
    public static TableOperator sort(SortKey... keys) {
        return plan(frame -> frame.sort(keys));
    }

    /** See {@link Frame#top}. */
    public static TableOperator top(long count, SortKey... keys) {
        return plan(frame -> frame.top(count, keys));
    }

    /** See {@link Frame#window}. */
    public static TableOperator window(Window window, WindowFunction... functions) {
        return plan(frame -> frame.window(window, functions));
    }
}
