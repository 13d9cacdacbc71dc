package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.internal.bind.Aggregates;
import dev.reactorgpu.ops.internal.bind.Draft;
import dev.reactorgpu.ops.internal.bind.Joins;
import dev.reactorgpu.ops.internal.bind.Measure;
import dev.reactorgpu.ops.internal.bind.Relation;
import dev.reactorgpu.ops.internal.bind.Syntax;
import dev.reactorgpu.ops.internal.bind.Unions;
import dev.reactorgpu.ops.internal.bind.Windows;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.run.Execution;
import dev.reactorgpu.ops.internal.run.Explanation;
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

    final Draft draft;

    /** What this is the union of, or else only itself. A chain of unions is one step, however long it is. */
    private final List<Draft> branches;

    Frame(Draft draft) {
        this(draft, List.of(draft));
    }

    private Frame(Draft draft, List<Draft> branches) {
        this.draft = draft;
        this.branches = branches;
    }

    /** Reads only the columns that the plan needs, and skips what its filters rule out. */
    public static Frame scan(ParquetSource source) {
        return new Frame(new Draft(new Draft.Files(requireNonNull(source))));
    }

    /** Takes over the tables of a flux, which each run subscribes to once. The first table gives the schema. */
    public static Frame from(Flux<GpuTable> tables) {
        return new Frame(new Draft(new Draft.Tables(requireNonNull(tables), null)));
    }

    /** The same, but types are checked before the flux is subscribed to, and it may be empty. */
    public static Frame from(Flux<GpuTable> tables, Schema schema) {
        return new Frame(new Draft(new Draft.Tables(requireNonNull(tables), Types.normalize(schema))));
    }

    private Frame then(Stream<Syntax> expressions, Function<Relation, Plan> step) {
        return new Frame(new Draft(
                Stream.concat(Stream.of(draft), expressions.flatMap(Syntax::drafts)),
                binder -> step.apply(binder.open(draft))));
    }

    private Frame then(Node node) {
        return new Frame(new Draft(Stream.of(draft), binder -> Plan.of(node, binder.bind(draft))));
    }

    private static List<Syntax.Output> outputs(Expr... columns) {
        return Stream.of(columns).map(Expr::output).toList();
    }

    private static Syntax.Output kept(String column) {
        return Expr.col(column).output();
    }

    private static void requireSome(int count, String what) {
        if (count == 0) {
            throw new IllegalArgumentException("There must be at least one " + what + ".");
        }
    }

    /** Keeps the rows for which the condition is true. */
    public Frame filter(Expr condition) {
        return then(Stream.of(condition.syntax), rows -> rows.filter(condition.syntax));
    }

    public Frame select(Expr... columns) {
        requireSome(columns.length, "column to select");
        List<Syntax.Output> outputs = outputs(columns);
        return then(outputs.stream().map(Syntax.Output::value), rows -> rows.select(outputs));
    }

    public Frame select(String... columns) {
        return select(Stream.of(columns).map(Expr::col).toArray(Expr[]::new));
    }

    /** Adds columns at the end, or in the place of those with the same names. */
    public Frame with(Expr... columns) {
        List<Syntax.Output> added = outputs(columns);
        return then(
                added.stream().map(Syntax.Output::value),
                rows -> rows.select(Stream.concat(
                                rows.names().stream()
                                        .flatMap(name -> added.stream()
                                                        .anyMatch(output ->
                                                                output.name().equals(name))
                                                ? added.stream()
                                                        .filter(output ->
                                                                output.name().equals(name))
                                                : Stream.of(kept(name))),
                                added.stream().filter(output -> !rows.names().contains(output.name())))
                        .toList()));
    }

    public Frame drop(String... columns) {
        List<String> dropped = List.of(columns);
        return then(Stream.empty(), rows -> {
            dropped.forEach(rows::require);
            List<Syntax.Output> rest = rows.names().stream()
                    .filter(name -> !dropped.contains(name))
                    .map(Frame::kept)
                    .toList();
            requireSome(rest.size(), "column left after dropping " + dropped);
            return rows.select(rest);
        });
    }

    public Frame rename(String from, String to) {
        requireNonNull(to);
        return then(Stream.empty(), rows -> {
            rows.require(from);
            return rows.select(rows.names().stream()
                    .map(name ->
                            Expr.col(name).as(name.equals(from) ? to : name).output())
                    .toList());
        });
    }

    /** Puts text before each column's name, as one side of a self-join needs. */
    public Frame prefix(String prefix) {
        requireNonNull(prefix);
        return then(
                Stream.empty(),
                rows -> rows.select(rows.names().stream()
                        .map(name -> Expr.col(name).as(prefix + name).output())
                        .toList()));
    }

    /** Gives a row for each element of a list, and none for a list that is empty or null. */
    public Frame explode(String column) {
        requireNonNull(column);
        return then(Stream.empty(), rows -> rows.explode(column));
    }

    /** Keeps the first rows, and cancels the sources once it has them. */
    public Frame limit(long rows) {
        return then(new Node.Limit(notNegative(rows)));
    }

    private static long notNegative(long rows) {
        if (rows < 0) {
            throw new IllegalArgumentException("A limit cannot be negative, but is " + rows + ".");
        }
        return rows;
    }

    /** Appends the other's rows. Columns are matched by name. */
    public Frame union(Frame other) {
        List<Draft> all =
                Stream.concat(branches.stream(), Stream.of(other.draft)).toList();
        return new Frame(
                new Draft(
                        all.stream(),
                        binder -> Unions.bind(all.stream().map(binder::bind).toList())),
                all);
    }

    public Frame distinct() {
        return then(
                Stream.empty(),
                rows -> Aggregates.bind(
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
        return then(new Node.Rebatch((int) Sizes.positive("The rows of a batch", rows)));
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
        private final List<Syntax.Output> keys;

        private Grouped(List<Syntax.Output> keys) {
            this.keys = keys;
        }

        /** Gives a row for each group, with the keys and then the aggregates. */
        public Frame aggregate(Aggregate... aggregates) {
            requireSome(keys.size() + aggregates.length, "key or aggregate");
            List<Measure> measures =
                    Stream.of(aggregates).map(aggregate -> aggregate.measure).toList();
            return then(
                    Stream.concat(
                            keys.stream().map(Syntax.Output::value),
                            measures.stream().map(Measure::argument)),
                    rows -> Aggregates.bind(rows, keys, measures));
        }
    }

    /** Gives this frame's columns and then the other's. Only a key may have the same name on both sides. */
    public Frame join(Frame right, JoinType type, JoinOn on) {
        JoinKind kind = JoinKind.valueOf(type.name());
        Syntax condition = on.condition == null ? null : on.condition.syntax;
        return new Frame(new Draft(
                Stream.concat(Stream.of(draft, right.draft), on.expressions().flatMap(Syntax::drafts)),
                binder -> Joins.bind(binder.open(draft), binder.open(right.draft), kind, on.keys, condition)));
    }

    public Frame crossJoin(Frame right) {
        return join(right, JoinType.INNER, JoinOn.ALWAYS);
    }

    /** Rows that tie come in any order. */
    public Frame sort(SortKey... keys) {
        return top(Node.ALL_ROWS, keys);
    }

    /** The first rows in sorted order, without sorting the others. */
    public Frame top(long count, SortKey... keys) {
        long limit = notNegative(count);
        requireSome(keys.length, "key to sort by");
        List<Syntax.SortKey> order = Stream.of(keys).map(key -> key.syntax).toList();
        return then(order.stream().map(Syntax.SortKey::value), rows -> rows.sort(order, limit));
    }

    /** Adds a column for each function. A partition may be larger than the device. */
    public Frame window(Window window, WindowFunction... functions) {
        List<Windows.Call> calls =
                Stream.of(functions).map(function -> function.call).toList();
        return then(
                Stream.concat(
                        window.order.stream().map(Syntax.SortKey::value),
                        calls.stream().map(call -> call.measure().argument())),
                rows -> Windows.bind(rows, window.partition, window.order, calls));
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
        return then(new Node.Apply(requireNonNull(operator), Types.normalize(output)));
    }

    /** The value of this frame's one column, for another frame's expressions. No row gives null, and two are an error. */
    public Expr scalar() {
        return new Expr(new Syntax.Subplan(draft), null);
    }

    /** Checks the plan and gives its columns. That reads footers, and the first table of each flux without a schema, and signals on a thread that may block. */
    public Mono<Schema> schema() {
        return Execution.inspect(draft, Plan::schema);
    }

    /** The logical plan and the physical one, as text. It reads what {@link #schema} does. */
    @Experimental
    public Mono<String> explain() {
        return Execution.inspect(draft, Explanation::of);
    }

    /** Runs the plan at each subscription. It emits at least one table, and the subscriber owns them. They arrive on a thread that may block. */
    public Flux<GpuTable> toFlux(GpuContext gpu) {
        return toFlux(gpu, profile -> {});
    }

    /** The same, with a profile of each run when it has ended in any way. It comes before the terminal signal, on a thread that may block. */
    @Experimental
    public Flux<GpuTable> toFlux(GpuContext gpu, Consumer<Profile> profiles) {
        requireNonNull(profiles);
        return Execution.run(draft, requireNonNull(gpu), operators -> profiles.accept(new Profile(operators)));
    }

    Flux<GpuTable> toFluxWhereTheTablesAre() {
        return Execution.run(draft, null, operators -> {});
    }
}
