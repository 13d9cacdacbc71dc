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
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.FunctionRunner;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.FileSink;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.internal.analyzer.AggregateAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.AggregateCall;
import dev.reactorgpu.ops.internal.analyzer.AsOfAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.EventTimeAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.JoinAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.MapGroupsAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.ParameterValues;
import dev.reactorgpu.ops.internal.analyzer.PivotAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.PlanBuilder;
import dev.reactorgpu.ops.internal.analyzer.SampleAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.SetAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.Streaming;
import dev.reactorgpu.ops.internal.analyzer.UnionAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.analyzer.WindowAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.WindowCall;
import dev.reactorgpu.ops.internal.cache.TableCache;
import dev.reactorgpu.ops.internal.execution.Explain;
import dev.reactorgpu.ops.internal.execution.PreparedPlans;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.LimitNode;
import dev.reactorgpu.ops.internal.plan.OffsetNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.RebatchNode;
import dev.reactorgpu.ops.internal.plan.SortNode;
import dev.reactorgpu.ops.internal.source.file.FileTableSource;
import dev.reactorgpu.ops.internal.source.flux.FluxSource;
import dev.reactorgpu.ops.internal.source.parquet.ParquetTableSource;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * A lazy, immutable plan. Nothing is read before a subscription, and a wrong name or type is then an error signal that
 * comes before any row is read.
 *
 * <p>A frame that one plan uses twice is computed once. Filters, projections, explode, limit, offset, union and rebatch keep the
 * order of the rows, and the other steps do not. All of them work on more rows than the device holds.
 */
public final class Frame {
    /** Each has a list on the heap, even if it stays empty. */
    private static final int MOST_PARTITIONS = 1_000_000;

    final UnresolvedPlan plan;

    /** What this is the union of, or else only itself. A chain of unions is one step, however long it is. */
    private final List<UnresolvedPlan> branches;

    /** Set if it runs through plans that are kept. Frames that are made of it do not. */
    private final @Nullable Prepared prepared;

    record Prepared(PreparedPlans plans, ParameterValues values) {}

    Frame(UnresolvedPlan plan) {
        this(plan, List.of(plan), null);
    }

    Frame(UnresolvedPlan plan, List<UnresolvedPlan> branches, @Nullable Prepared prepared) {
        this.prepared = prepared;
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

    /** Takes the step's name, for errors, and all its expressions. */
    Frame then(String name, Stream<UnresolvedExpr> expressions, Function<PlanBuilder, Plan> step) {
        return then(expressions, step, false).named(name);
    }

    Frame then(Stream<UnresolvedExpr> expressions, Function<PlanBuilder, Plan> step, boolean sorts) {
        return new Frame(new UnresolvedPlan(
                Stream.concat(Stream.of(plan), expressions.flatMap(UnresolvedExpr::subqueries)),
                analyzer -> step.apply(analyzer.open(plan)),
                sorts));
    }

    private Frame then(String name, Function<PlanBuilder, Plan> step) {
        return then(name, Stream.empty(), step);
    }

    private Frame combine(
            String name,
            Frame other,
            Stream<UnresolvedExpr> expressions,
            BiFunction<PlanBuilder, PlanBuilder, Plan> step) {
        return new Frame(new UnresolvedPlan(
                        Stream.concat(Stream.of(plan, other.plan), expressions.flatMap(UnresolvedExpr::subqueries)),
                        analyzer -> step.apply(analyzer.open(plan), analyzer.open(other.plan)))
                .named(name));
    }

    Frame named(String step) {
        return new Frame(plan.named(step));
    }

    Frame streaming(Streaming kind) {
        return new Frame(plan.streaming(kind));
    }

    static List<AggregateCall> calls(Aggregate... aggregates) {
        return Stream.of(aggregates).map(aggregate -> aggregate.call).toList();
    }

    static Stream<UnresolvedExpr> expressions(List<UnresolvedExpr.Aliased> keys, List<AggregateCall> calls) {
        return Stream.concat(
                keys.stream().map(UnresolvedExpr.Aliased::value),
                calls.stream().flatMap(call -> call.arguments().stream()));
    }

    static List<UnresolvedExpr.Sorted> order(List<SortKey> keys) {
        return keys.stream().map(key -> key.unresolved).toList();
    }

    private static List<UnresolvedExpr.Aliased> outputs(Expr... columns) {
        return Stream.of(columns).map(Expr::output).toList();
    }

    static UnresolvedExpr.Aliased kept(String column) {
        return Expr.col(column).output();
    }

    private static List<UnresolvedExpr.Aliased> outputs(String... columns) {
        return Stream.of(columns).map(Frame::kept).toList();
    }

    static void requireSome(int count, String what) {
        if (count == 0) {
            throw new IllegalArgumentException("There must be at least one " + what + ".");
        }
    }

    /** Keeps the rows for which the condition is true. */
    public Frame filter(Expr condition) {
        return then("filter", Stream.of(condition.unresolved), rows -> rows.filter(condition.unresolved))
                .streaming(Streaming.FIRST);
    }

    public Frame select(Expr... columns) {
        requireSome(columns.length, "column to select");
        List<UnresolvedExpr.Aliased> outputs = outputs(columns);
        return then("select", outputs.stream().map(UnresolvedExpr.Aliased::value), rows -> rows.select(outputs))
                .streaming(Streaming.FIRST);
    }

    public Frame select(String... columns) {
        return select(Stream.of(columns).map(Expr::col).toArray(Expr[]::new));
    }

    /** Adds columns at the end, or in the place of those with the same names. */
    public Frame with(Expr... columns) {
        List<UnresolvedExpr.Aliased> added = outputs(columns);
        return then("with", added.stream().map(UnresolvedExpr.Aliased::value), rows -> rows.with(added))
                .streaming(Streaming.FIRST);
    }

    public Frame drop(String... columns) {
        List<String> dropped = List.of(columns);
        return then("drop", rows -> rows.drop(dropped)).streaming(Streaming.FIRST);
    }

    public Frame rename(String from, String to) {
        requireNonNull(to);
        return then("rename", rows -> rows.rename(from, to)).streaming(Streaming.FIRST);
    }

    /** Puts text before each column's name, as one side of a self-join needs. */
    public Frame prefix(String prefix) {
        requireNonNull(prefix);
        return then("prefix", rows -> rows.rename(name -> prefix + name)).streaming(Streaming.FIRST);
    }

    /** Gives a row for each element of a list, and none for a list that is empty or null. */
    public Frame explode(String column) {
        requireNonNull(column);
        return then("explode", rows -> rows.explode(column)).streaming(Streaming.FIRST);
    }

    /** Keeps the first rows, and cancels the sources once it has them. */
    public Frame limit(long rows) {
        LimitNode node = new LimitNode(notNegative("A limit", rows));
        return then("limit", input -> input.then(node)).streaming(Streaming.ENDS);
    }

    /** Drops the first rows. After a sort and before a limit, only the rows up to the limit's end are sorted. */
    public Frame offset(long rows) {
        OffsetNode node = new OffsetNode(notNegative("An offset", rows));
        return then("offset", input -> input.then(node)).streaming(Streaming.FIRST);
    }

    private static long notNegative(String what, long rows) {
        if (rows < 0) {
            throw new IllegalArgumentException(what + " cannot be negative, but is " + rows + ".");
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
                                        all.stream().map(analyzer::open).toList()))
                        .named("union")
                        .streaming(Streaming.ALL),
                all,
                null);
    }

    /** The distinct rows that the other has too. Columns are matched by name, and nulls equal each other. */
    public Frame intersect(Frame other) {
        return compare("intersect", other, JoinKind.SEMI, false);
    }

    /** The same, with each row as often as the frame that has it less often. */
    public Frame intersectAll(Frame other) {
        return compare("intersectAll", other, JoinKind.SEMI, true);
    }

    /** The distinct rows that the other lacks. Columns are matched by name, and nulls equal each other. */
    public Frame except(Frame other) {
        return compare("except", other, JoinKind.ANTI, false);
    }

    /** The same, but each of the other's rows takes away only one copy. */
    public Frame exceptAll(Frame other) {
        return compare("exceptAll", other, JoinKind.ANTI, true);
    }

    private Frame compare(String name, Frame other, JoinKind kind, boolean all) {
        return combine(name, other, Stream.empty(), (left, right) -> SetAnalyzer.analyze(left, right, kind, all));
    }

    public Frame distinct() {
        return then(
                "distinct",
                rows -> AggregateAnalyzer.analyze(
                        rows, rows.names().stream().map(Frame::kept).toList(), List.of()));
    }

    /** Keeps any one row of each group, with all its columns. */
    public Frame distinctOn(String... keys) {
        return distinctOn(List.of(keys));
    }

    /** Keeps the row of each group that is first in this order, or any one of several that tie. */
    public Frame distinctOn(List<String> keys, SortKey... order) {
        requireSome(keys.size(), "key to be distinct on");
        List<String> columns = List.copyOf(keys);
        List<UnresolvedExpr.Sorted> sorted = order(List.of(order));
        return then(
                "distinctOn",
                sorted.stream().map(UnresolvedExpr.Sorted::value),
                rows -> rows.distinctOn(columns, sorted));
    }

    /**
     * Drops a row if one before it has the same keys and a time at most {@code bound} from its own, whether or not that one was dropped too.
     * The others come at once and in order, except for late ones. It forgets keys as the watermark moves, and does not run on a cluster.
     */
    public Frame distinctWithin(Duration bound, EventTime time, String... keys) {
        requireSome(keys.length, "key to be distinct on");
        EventTime.checked("A bound", bound, true);
        List<String> columns = List.of(keys);
        EventTimeAnalyzer.TimeSpec spec = time.spec;
        return then(EventTimeAnalyzer.DISTINCT_STEP, rows -> EventTimeAnalyzer.distinct(rows, spec, bound, columns))
                .streaming(Streaming.FIRST);
    }

    /**
     * Keeps each row with this probability. The same seed gives the same rows, however they are ordered, batched or run.
     *
     * @param keys rows in which these are equal are kept or dropped together, as they stream past. Without any, each row counts on its
     *     own, which takes a sort and allows no nested columns
     */
    public Frame sample(double fraction, long seed, String... keys) {
        if (!(fraction >= 0 && fraction <= 1)) {
            throw new IllegalArgumentException("A fraction must be from 0 to 1, but is " + fraction + ".");
        }
        return share("sample", List.of(keys), seed, 0, fraction);
    }

    /** Puts each row into exactly one of the frames, with a probability in proportion to its weight. The rest is as for {@link #sample}. */
    public List<Frame> split(double[] weights, long seed, String... keys) {
        double[] ends = weights.clone();
        Arrays.parallelPrefix(ends, Double::sum);
        double total = ends.length == 0 ? 0 : ends[ends.length - 1];
        if (!(total > 0 && Double.isFinite(total)) || DoubleStream.of(weights).anyMatch(weight -> weight < 0)) {
            throw new IllegalArgumentException("Weights must not be negative, and need a finite sum above 0, but are "
                    + Arrays.toString(weights) + ".");
        }
        return IntStream.range(0, ends.length)
                .mapToObj(i -> share("split", List.of(keys), seed, i == 0 ? 0 : ends[i - 1] / total, ends[i] / total))
                .toList();
    }

    private Frame share(String name, List<String> keys, long seed, double from, double to) {
        return then(name, rows -> SampleAnalyzer.analyze(rows, keys, seed, from, to))
                .streaming(keys.isEmpty() ? Streaming.WAITS : Streaming.FIRST);
    }

    /** Makes a row of each of these columns' values that is not null: the other columns, the column's name, and the value in their common type. */
    public Frame unpivot(String nameColumn, String valueColumn, String... columns) {
        return unpivot("unpivot", nameColumn, valueColumn, List.of(columns), false);
    }

    /** The same, with a row for a null too. */
    public Frame unpivotWithNulls(String nameColumn, String valueColumn, String... columns) {
        return unpivot("unpivotWithNulls", nameColumn, valueColumn, List.of(columns), true);
    }

    private Frame unpivot(
            String step, String nameColumn, String valueColumn, List<String> columns, boolean keepsNulls) {
        requireSome(columns.size(), "column to unpivot");
        requireNonNull(nameColumn);
        requireNonNull(valueColumn);
        return then(step, rows -> PivotAnalyzer.unpivot(rows, nameColumn, valueColumn, columns, keepsNulls))
                .streaming(Streaming.FIRST);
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
        return then("repartition", rows -> rows.repartition(count, columns));
    }

    /** Gives every table exactly this many rows, except the last and any that ends at a {@linkplain GpuTable#position position}. */
    public Frame rebatch(int rows) {
        RebatchNode node = new RebatchNode((int) Sizes.positive("The rows of a batch", rows));
        return then("rebatch", input -> input.then(node)).streaming(Streaming.FIRST);
    }

    /** Nulls form one group, and so do NaNs and both zeros. */
    public Grouped groupBy(Expr... keys) {
        return new Grouped(outputs(keys));
    }

    public Grouped groupBy(String... keys) {
        return new Grouped(outputs(keys));
    }

    /** Groups by all keys, by all but the last, and so on down to none. */
    public GroupingSets rollup(Expr... keys) {
        return GroupingSets.rollup(this, outputs(keys));
    }

    public GroupingSets rollup(String... keys) {
        return GroupingSets.rollup(this, outputs(keys));
    }

    /** Groups by every subset of at most 12 keys. */
    public GroupingSets cube(Expr... keys) {
        return GroupingSets.cube(this, outputs(keys));
    }

    public GroupingSets cube(String... keys) {
        return GroupingSets.cube(this, outputs(keys));
    }

    /** Groups by each of at most 4,096 sets of columns. The result has the keys in the order of their first mention. */
    public GroupingSets groupingSets(List<List<String>> sets) {
        return GroupingSets.of(this, sets);
    }

    /** Gives one row, even for no rows. */
    public Frame aggregate(Aggregate... aggregates) {
        return new Grouped(List.of()).aggregate(aggregates).named("aggregate");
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
            List<AggregateCall> calls = calls(aggregates);
            return then(
                    "groupBy(...).aggregate",
                    expressions(keys, calls),
                    rows -> AggregateAnalyzer.analyze(rows, keys, calls));
        }

        /** Groups by windows of time as well, which works on an input that never ends. */
        public Windowed window(TimeWindow window, EventTime time) {
            return new Windowed(Frame.this, keys, window, time);
        }

        /** Makes a column of each of these values, which are as for {@link Expr#lit} and may be null. Rows with other values are in no cell. */
        public Pivot pivot(String column, @Nullable Object... values) {
            return pivot(column, Arrays.asList(values));
        }

        public Pivot pivot(String column, Collection<?> values) {
            return new Pivot(Frame.this, keys, requireNonNull(column), values);
        }

        /**
         * The same for all the column's values but null, in ascending order. Each subscription runs this frame to find them, and more than
         * 1,000 are an error.
         */
        public Mono<Pivot> pivot(GpuContext gpu, String column) {
            return Pivot.ofAllValues(Frame.this, keys, column, gpu);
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
                    "groupBy(...).mapGroups",
                    keys.stream().map(UnresolvedExpr.Aliased::value),
                    rows -> MapGroupsAnalyzer.analyze(rows, keys, runners, columns));
        }
    }

    /** Gives this frame's columns and then the other's. Only a key may have the same name on both sides. */
    public Frame join(Frame right, JoinType type, JoinOn on) {
        JoinKind kind = JoinKind.valueOf(type.name());
        UnresolvedExpr condition = on.condition == null ? null : on.condition.unresolved;
        return combine(
                        "join",
                        right,
                        on.expressions(),
                        (first, second) -> JoinAnalyzer.analyze(first, second, kind, on.keys, condition))
                .streaming(Streaming.of(kind));
    }

    public Frame crossJoin(Frame right) {
        return join(right, JoinType.INNER, JoinOn.ALWAYS).named("crossJoin");
    }

    /**
     * Gives each row with the columns of the right row that is nearest in time, or of any one of several that tie.
     *
     * @param type {@link JoinType#INNER} drops a row without a match, and {@link JoinType#LEFT} gives it nulls
     */
    public Frame asOfJoin(Frame right, JoinType type, AsOf on) {
        if (type != JoinType.INNER && type != JoinType.LEFT) {
            throw new IllegalArgumentException("An as-of join is INNER or LEFT, but this one is " + type + ".");
        }
        AsOfAnalyzer.Match match = on.match;
        return combine(
                "asOfJoin",
                right,
                Stream.empty(),
                (first, second) -> AsOfAnalyzer.analyze(first, second, match, type == JoinType.LEFT));
    }

    /** Rows that tie come in any order. */
    public Frame sort(SortKey... keys) {
        return top(SortNode.ALL_ROWS, keys).named("sort");
    }

    /** The first rows in sorted order, without sorting the others. */
    public Frame top(long count, SortKey... keys) {
        long limit = notNegative("A limit", count);
        requireSome(keys.length, "key to sort by");
        List<UnresolvedExpr.Sorted> order = order(List.of(keys));
        return then(order.stream().map(UnresolvedExpr.Sorted::value), rows -> rows.sort(order, limit), true)
                .named("top");
    }

    /** Adds a column for each function. A partition may be larger than the device. */
    public Frame window(Window window, WindowFunction... functions) {
        List<WindowCall> calls =
                Stream.of(functions).map(function -> function.call).toList();
        return then(
                "window",
                Stream.concat(
                        window.order.stream().map(UnresolvedExpr.Sorted::value),
                        calls.stream().flatMap(call -> call.form().arguments().stream())),
                rows -> WindowAnalyzer.analyze(rows, window.partition, window.order, calls));
    }

    /** Groups all rows by windows of time. {@link Grouped#window} also takes keys. */
    public Windowed window(TimeWindow window, EventTime time) {
        return new Windowed(this, List.of(), window, time);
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
        return then("transform", rows -> rows.transform(operator, columns)).streaming(Streaming.FIRST);
    }

    /** The value of this frame's one column, for another frame's expressions. No row gives null, and two are an error. */
    public Expr scalar() {
        return new Expr(new UnresolvedExpr.Subquery(plan), null);
    }

    /** Checks the plan and gives its columns. That reads footers, a sample of each source of text, and the first table of each flux without a schema, and signals on a thread that may block. */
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
        Engine engine = Internals.engine(requireNonNull(gpu));
        Consumer<List<QueryExecution.Measured>> report = operators -> profiles.accept(new Profile(operators));
        return prepared == null
                ? QueryExecution.run(plan, engine, report)
                : QueryExecution.run(prepared.plans, prepared.values, gpu, report);
    }

    /**
     * Keeps this frame's rows in the context for later plans. Nothing is read before the first of those, or a {@link FrameCache#refresh}.
     *
     * @param name what plans, errors and meters call it
     */
    public FrameCache cache(GpuContext gpu, String name) {
        return new FrameCache(TableCache.create(requireNonNull(name), Internals.engine(gpu), toFlux(gpu)));
    }

    /** For many runs, each with its own values for the {@linkplain Expr#parameter parameters}. Nothing is read or checked before the first. */
    public PreparedFrame prepare(GpuContext gpu) {
        return new PreparedFrame(this, requireNonNull(gpu));
    }

    /** Runs the plan at each subscription, and writes its rows as {@link FileSink#write} does. */
    public Mono<WriteResult> write(GpuContext gpu, FileSink<?> sink) {
        return sink.write(toFlux(gpu));
    }

    /** The same into a table, as {@link TableSink#write} does. */
    @Experimental
    public Mono<WriteResult> write(GpuContext gpu, TableSink sink) {
        return sink.write(toFlux(gpu));
    }

    /** Same as {@link #show(GpuContext, int)} with 20 rows. */
    public Mono<String> show(GpuContext gpu) {
        return show(gpu, 20);
    }

    /**
     * The first rows as a table of aligned text, for people to read, on a thread that may block. Long values are cut, and instants
     * are shown in their zone. It runs the plan with a {@link #limit} at each subscription.
     */
    public Mono<String> show(GpuContext gpu, int rows) {
        return TextTable.of(limit(rows).toFlux(gpu));
    }

    Flux<GpuTable> toFluxWhereTheTablesAre() {
        return QueryExecution.run(plan, null, operators -> {});
    }
}
