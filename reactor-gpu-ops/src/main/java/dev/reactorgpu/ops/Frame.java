package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.TableFunction;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.internal.flow.FunctionRunner;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.internal.analyzer.AggregateAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.AggregateCall;
import dev.reactorgpu.ops.internal.analyzer.JoinAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.MapGroupsAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.PlanBuilder;
import dev.reactorgpu.ops.internal.analyzer.UnionAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.analyzer.WindowAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.WindowCall;
import dev.reactorgpu.ops.internal.execution.Explain;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.LimitNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.RebatchNode;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.ops.internal.plan.UnaryNode;
import dev.reactorgpu.ops.internal.source.file.FileTableSource;
import dev.reactorgpu.ops.internal.source.flux.FluxSource;
import dev.reactorgpu.ops.internal.source.parquet.ParquetTableSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A lazy, immutable plan. Nothing is read before a subscription, and a wrong name or type is then an error signal that
 * comes before any row is read.
 *
 * <p>A frame that one plan uses twice is computed once. Filters, projections, explode, limit, union and rebatch keep the
 * order of the rows, and the other steps do not. All of them work on more rows than the device holds.
 */
public final class Frame {
    /** Each has a list on the heap, even if it stays empty. */
    private static final int MOST_PARTITIONS = 1_000_000;

    final UnresolvedPlan plan;

    /** What this is the union of, or else only itself. A chain of unions is one step, however long it is. */
    private final List<UnresolvedPlan> branches;

    Frame(UnresolvedPlan plan) {
        this(plan, List.of(plan));
    }

    private Frame(UnresolvedPlan plan, List<UnresolvedPlan> branches) {
        this.plan = plan;
        this.branches = branches;
    }

    /** Reads only the columns that the plan needs, and skips what its filters rule out. */
    public static Frame scan(ParquetSource source) {
        return new Frame(new UnresolvedPlan(new ParquetTableSource(requireNonNull(source))));
    }

    /** Parses only the columns that the plan needs, and skips the folders that its filters rule out. */
    public static Frame scan(FileSource source) {
        return new Frame(new UnresolvedPlan(FileTableSource.of(requireNonNull(source))));
    }

    /** Takes over the tables of a flux, which each run subscribes to once. The first table gives the schema. */
    public static Frame from(Flux<GpuTable> tables) {
        return new Frame(new UnresolvedPlan(new FluxSource(requireNonNull(tables), null)));
    }

    /** The same, but types are checked before the flux is subscribed to, and it may be empty. */
    public static Frame from(Flux<GpuTable> tables, Schema schema) {
        return new Frame(new UnresolvedPlan(new FluxSource(requireNonNull(tables), Types.normalize(schema))));
    }

    Frame then(Stream<UnresolvedExpr> expressions, Function<PlanBuilder, Plan> step) {
        return then(expressions, step, false);
    }

    private Frame then(Stream<UnresolvedExpr> expressions, Function<PlanBuilder, Plan> step, boolean sorts) {
        return new Frame(new UnresolvedPlan(
                Stream.concat(Stream.of(plan), expressions.flatMap(UnresolvedExpr::subqueries)),
                analyzer -> step.apply(analyzer.open(plan)),
                sorts));
    }

    private Frame then(UnaryNode node) {
        return then(Stream.empty(), rows -> rows.then(node));
    }

    private static List<UnresolvedExpr.Aliased> outputs(Expr... columns) {
        return Stream.of(columns).map(Expr::output).toList();
    }

    private static UnresolvedExpr.Aliased kept(String column) {
        return Expr.col(column).output();
    }

    private static void requireSome(int count, String what) {
        if (count == 0) {
            throw new IllegalArgumentException("There must be at least one " + what + ".");
        }
    }

    /** Keeps the rows for which the condition is true. */
    public Frame filter(Expr condition) {
        return then(Stream.of(condition.unresolved), rows -> rows.filter(condition.unresolved));
    }

    public Frame select(Expr... columns) {
        requireSome(columns.length, "column to select");
        List<UnresolvedExpr.Aliased> outputs = outputs(columns);
        return then(outputs.stream().map(UnresolvedExpr.Aliased::value), rows -> rows.select(outputs));
    }

    public Frame select(String... columns) {
        return select(Stream.of(columns).map(Expr::col).toArray(Expr[]::new));
    }

    /** Adds columns at the end, or in the place of those with the same names. */
    public Frame with(Expr... columns) {
        List<UnresolvedExpr.Aliased> added = outputs(columns);
        return then(added.stream().map(UnresolvedExpr.Aliased::value), rows -> rows.with(added));
    }

    public Frame drop(String... columns) {
        List<String> dropped = List.of(columns);
        return then(Stream.empty(), rows -> rows.drop(dropped));
    }

    public Frame rename(String from, String to) {
        requireNonNull(to);
        return then(Stream.empty(), rows -> rows.rename(from, to));
    }

    /** Puts text before each column's name, as one side of a self-join needs. */
    public Frame prefix(String prefix) {
        requireNonNull(prefix);
        return then(Stream.empty(), rows -> rows.rename(name -> prefix + name));
    }

    /** Gives a row for each element of a list, and none for a list that is empty or null. */
    public Frame explode(String column) {
        requireNonNull(column);
        return then(Stream.empty(), rows -> rows.explode(column));
    }

    /** Keeps the first rows, and cancels the sources once it has them. */
    public Frame limit(long rows) {
        return then(new LimitNode(notNegative(rows)));
    }

    private static long notNegative(long rows) {
        if (rows < 0) {
            throw new IllegalArgumentException("A limit cannot be negative, but is " + rows + ".");
        }
        return rows;
    }

    /** Appends the other's rows. Columns are matched by name. */
    public Frame union(Frame other) {
        List<UnresolvedPlan> all =
                Stream.concat(branches.stream(), Stream.of(other.plan)).toList();
        return new Frame(
                new UnresolvedPlan(
                        all.stream(),
                        analyzer -> UnionAnalyzer.analyze(
                                all.stream().map(analyzer::open).toList())),
                all);
    }

    public Frame distinct() {
        return then(
                Stream.empty(),
                rows -> AggregateAnalyzer.analyze(
                        rows, rows.names().stream().map(Frame::kept).toList(), List.of()));
    }

    /**
     * Emits one hash partition after the other, and never two in one table. A later join or aggregate on these keys
     * does not shuffle again.
     *
     * @param count at most a million
     */
    public Frame repartition(int count, String... keys) {
        if (count < 1 || count > MOST_PARTITIONS) {
            throw new IllegalArgumentException(
                    "The number of partitions must be from 1 to " + MOST_PARTITIONS + ", but is " + count + ".");
        }
        requireSome(keys.length, "key to partition by");
        List<String> columns = List.of(keys);
        return then(Stream.empty(), rows -> rows.repartition(count, columns));
    }

    /** Gives every table but the last exactly this many rows. */
    public Frame rebatch(int rows) {
        return then(new RebatchNode((int) Sizes.positive("The rows of a batch", rows)));
    }

    /** Nulls form one group, and so do NaNs and both zeros. */
    public Grouped groupBy(Expr... keys) {
        return new Grouped(outputs(keys));
    }

    public Grouped groupBy(String... keys) {
        return new Grouped(Stream.of(keys).map(Frame::kept).toList());
    }

    /** Gives one row, even for no rows. */
    public Frame aggregate(Aggregate... aggregates) {
        return new Grouped(List.of()).aggregate(aggregates);
    }

    /** A frame and its keys. */
    public final class Grouped {
        private final List<UnresolvedExpr.Aliased> keys;

        private Grouped(List<UnresolvedExpr.Aliased> keys) {
            this.keys = keys;
        }

        /** Gives a row for each group, with the keys and then the aggregates. */
        public Frame aggregate(Aggregate... aggregates) {
            requireSome(keys.size() + aggregates.length, "key or aggregate");
            List<AggregateCall> calls =
                    Stream.of(aggregates).map(aggregate -> aggregate.call).toList();
            return then(
                    Stream.concat(
                            keys.stream().map(UnresolvedExpr.Aliased::value),
                            calls.stream().flatMap(call -> call.arguments().stream())),
                    rows -> AggregateAnalyzer.analyze(rows, keys, calls));
        }

        /** Same as {@link #mapGroups(Schema, TableFunction.Factory, MapOptions)} with {@link MapOptions#defaults()}. */
        public Frame mapGroups(Schema output, TableFunction.Factory function) {
            return mapGroups(output, function, MapOptions.defaults());
        }

        /**
         * Calls a function once for each group, on several streams at once, and gives the rows of its results. It gets the group's rows
         * in any order as one table, with all columns and with the keys as {@link Frame#with} would add them. A group that is too large
         * is an error that names its key, unless the options have {@link MapOptions#inPieces}. No retry divides a group.
         *
         * @param output what the function returns; a table with other columns is an error
         * @param function makes an instance for each stream, as for {@link GpuFlux#map}
         */
        public Frame mapGroups(Schema output, TableFunction.Factory function, MapOptions options) {
            requireSome(keys.size(), "key to group by");
            requireSome(output.getFields().size(), "column in the output");
            Schema columns = Types.normalize(output);
            FunctionRunner.Factory runners = Internals.runners(requireNonNull(function), requireNonNull(options));
            return then(
                    keys.stream().map(UnresolvedExpr.Aliased::value),
                    rows -> MapGroupsAnalyzer.analyze(rows, keys, runners, columns));
        }
    }

    /** Gives this frame's columns and then the other's. Only a key may have the same name on both sides. */
    public Frame join(Frame right, JoinType type, JoinOn on) {
        JoinKind kind = JoinKind.valueOf(type.name());
        UnresolvedExpr condition = on.condition == null ? null : on.condition.unresolved;
        return new Frame(new UnresolvedPlan(
                Stream.concat(Stream.of(plan, right.plan), on.expressions().flatMap(UnresolvedExpr::subqueries)),
                analyzer -> JoinAnalyzer.analyze(
                        analyzer.open(plan), analyzer.open(right.plan), kind, on.keys, condition)));
    }

    public Frame crossJoin(Frame right) {
        return join(right, JoinType.INNER, JoinOn.ALWAYS);
    }

    /** Rows that tie come in any order. */
    public Frame sort(SortKey... keys) {
        return top(SortNode.ALL_ROWS, keys);
    }

    /** The first rows in sorted order, without sorting the others. */
    public Frame top(long count, SortKey... keys) {
        long limit = notNegative(count);
        requireSome(keys.length, "key to sort by");
        List<UnresolvedExpr.Sorted> order =
                Stream.of(keys).map(key -> key.unresolved).toList();
        return then(order.stream().map(UnresolvedExpr.Sorted::value), rows -> rows.sort(order, limit), true);
    }

    /** Adds a column for each function. A partition may be larger than the device. */
    public Frame window(Window window, WindowFunction... functions) {
        List<WindowCall> calls =
                Stream.of(functions).map(function -> function.call).toList();
        return then(
                Stream.concat(
                        window.order.stream().map(UnresolvedExpr.Sorted::value),
                        calls.stream().flatMap(call -> call.form().arguments().stream())),
                rows -> WindowAnalyzer.analyze(rows, window.partition, window.order, calls));
    }

    /**
     * Makes any operator a step of the plan, such as {@link GpuFlux#map} with a user's function. It gets all columns, and
     * no filter moves past it.
     *
     * @param operator is applied once in each run, on a thread that may block. It owns its inputs, and the plan owns its results
     * @param output what it emits; a table with other columns is an error
     */
    public Frame transform(TableOperator operator, Schema output) {
        requireSome(output.getFields().size(), "column in the output");
        requireNonNull(operator);
        Schema columns = Types.normalize(output);
        return then(Stream.empty(), rows -> rows.transform(operator, columns));
    }

    /** The value of this frame's one column, for another frame's expressions. No row gives null, and two are an error. */
    public Expr scalar() {
        return new Expr(new UnresolvedExpr.Subquery(plan), null);
    }

    /** Checks the plan and gives its columns. That reads footers, and the first table of each flux without a schema, and signals on a thread that may block. */
    public Mono<Schema> schema() {
        return QueryExecution.inspect(plan, analyzed -> analyzed.output().schema());
    }

    /** The logical plan and the physical one, as text. It reads what {@link #schema} does. */
    @Experimental
    public Mono<String> explain() {
        return QueryExecution.inspect(plan, Explain::of);
    }

    /** Runs the plan at each subscription. It emits at least one table, and the subscriber owns them. They arrive on a thread that may block. */
    public Flux<GpuTable> toFlux(GpuContext gpu) {
        return toFlux(gpu, profile -> {});
    }

    /** The same, with a profile of each run when it has ended in any way. It comes before the terminal signal, on a thread that may block. */
    @Experimental
    public Flux<GpuTable> toFlux(GpuContext gpu, Consumer<Profile> profiles) {
        requireNonNull(profiles);
        return QueryExecution.run(plan, requireNonNull(gpu), operators -> profiles.accept(new Profile(operators)));
    }

    Flux<GpuTable> toFluxWhereTheTablesAre() {
        return QueryExecution.run(plan, null, operators -> {});
    }
}
