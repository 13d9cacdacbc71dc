package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.Checkpointed;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Rows that have yet to go through the stages of a pipeline. Filters, projections and joins only add stages, and {@link Pipelines} runs
 * them all in one step when an operator needs the rows. It owns its source and the tables of its stages.
 *
 * @param source tables of equal length side by side, of which it has the rows from one number up to another
 * @param columns those of the result
 * @param partition the hash partition that the result belongs to, if that is known
 * @param divisible whether a large result may become several tables. Filters and projections alone keep the tables that they are given
 */
public record PendingTable(
        List<PartitionedTable> source,
        int from,
        int to,
        List<RowStage<PartitionedTable>> stages,
        List<Tap> taps,
        RowType columns,
        @Nullable HashPartition partition,
        boolean divisible)
        implements HeldTable<PendingTable>, Checkpointed {

    /** An operator whose output is what so many filters leave. */
    record Tap(int filters, OperatorStats stats) {}

    /** Takes ownership of a finished table. */
    public static PendingTable of(PartitionedTable table) {
        return new PendingTable(
                List.of(table), 0, table.rows(), List.of(), List.of(), table.columns(), table.partition(), false);
    }

    /** Takes ownership of tables of this length, which may be none, and of those in the stages. */
    public static PendingTable of(
            List<PartitionedTable> source, int rows, List<RowStage<PartitionedTable>> stages, RowType columns) {
        return new PendingTable(source, 0, rows, stages, List.of(), columns, null, true);
    }

    /** A {@linkplain Markers marker} stays as it is. */
    @Override
    public @Nullable Checkpoint checkpoint() {
        return source.size() == 1 ? source.get(0).checkpoint() : null;
    }

    boolean isMarker() {
        return checkpoint() != null;
    }

    /** How many go into the stages. */
    int rows() {
        return to - from;
    }

    List<PartitionedTable> tables() {
        return Lists.concat(
                source,
                stages.stream().flatMap(stage -> stage.tables().stream()).toList());
    }

    /** Those of the source. */
    @Override
    public long bytes() {
        return PartitionedTable.bytes(source);
    }

    /**
     * Takes this one's place, with further stages.
     *
     * @param successors for each of these columns, those of the output that have its values
     */
    PendingTable then(
            Supplier<List<RowStage<PartitionedTable>>> further,
            RowType output,
            Function<Symbol, Stream<Symbol>> successors) {
        if (isMarker()) {
            return this;
        }
        List<RowStage<PartitionedTable>> added = further.get();
        return new PendingTable(
                source,
                from,
                to,
                Lists.concat(stages, added),
                taps,
                output,
                HashPartition.within(HashPartition.follow(partition, successors), output),
                divisible || added.stream().anyMatch(RowStage.Find.class::isInstance));
    }

    /** Takes this one's place, and has the rows of its result counted as an operator's output. */
    PendingTable countedBy(OperatorStats stats) {
        if (stages.isEmpty()) {
            stats.emitted(rows());
            return this;
        }
        int filters =
                (int) stages.stream().filter(RowStage.Filter.class::isInstance).count();
        return new PendingTable(
                source,
                from,
                to,
                stages,
                Lists.concat(taps, List.of(new Tap(filters, stats))),
                columns,
                partition,
                divisible);
    }

    /** The column of the source whose values a column of the result shares, if it needs no copy. */
    private Optional<Symbol> sharedBy(Symbol column) {
        if (source.isEmpty() || rows() != source.get(0).rows()) {
            return Optional.empty();
        }
        Symbol origin = column;
        for (int i = stages.size() - 1; i >= 0; i--) {
            if (!(stages.get(i) instanceof RowStage.Project<PartitionedTable> project)
                    || !(project.assignments().getOrDefault(origin, origin) instanceof Symbol earlier)) {
                return Optional.empty();
            }
            origin = earlier;
        }
        return Optional.of(origin);
    }

    /** The columns of the result that take memory of their own. */
    RowType newColumns() {
        return columns.select(
                Lists.filter(columns.symbols(), column -> sharedBy(column).isEmpty()));
    }

    /** The source as the result, if that only has its columns under other symbols. It then takes this one's place. */
    Optional<PartitionedTable> finished() {
        if (source.size() != 1
                || rows() != source.get(0).rows()
                || !stages.stream()
                        .allMatch(stage -> stage instanceof RowStage.Project
                                && stage.terms().stream().noneMatch(Term::canFail))) {
            return Optional.empty();
        }
        PartitionedTable table = source.get(0);
        return columns.symbols().stream()
                        .map(this::sharedBy)
                        .toList()
                        .equals(table.columns().symbols().stream()
                                .map(Optional::of)
                                .toList())
                ? Optional.of(new PartitionedTable(table.handle(), columns, partition))
                : Optional.empty();
    }

    @Override
    public PendingTable share(Scope scope) {
        return share(scope, from, to);
    }

    /** The same for some of the source's rows. */
    PendingTable share(Scope scope, int first, int end) {
        UnaryOperator<PartitionedTable> share = table -> table.share(scope);
        return new PendingTable(
                source.stream().map(share).toList(),
                first,
                end,
                stages.stream().map(stage -> stage.map(share)).toList(),
                taps,
                columns,
                partition,
                divisible);
    }

    @Override
    public void close() {
        Owned.closeAll(tables());
    }
}
