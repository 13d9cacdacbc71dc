package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.SchemaDifference;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Where tables enter and leave a plan. */
public final class Boundaries {
    private Boundaries() {}

    /** Drops markers too. */
    public static Flux<PartitionedTable> withRows(Flux<PartitionedTable> tables) {
        return tables.filter(table -> {
            if (table.rows() == 0) {
                table.close();
            }
            return table.rows() > 0;
        });
    }

    /**
     * Takes the tables over, and checks that they have the expected columns.
     *
     * @param origin names their source in errors
     */
    public static Flux<PartitionedTable> enter(
            OperatorContext context, Flux<TableHandle> tables, RowType expected, String origin) {
        return Batching.bound(context, withRows(checked(context, tables, expected, origin)));
    }

    /** The same for a user's flux, whose checkpoints become markers as {@link MarkerEntry} describes. */
    public static Flux<PartitionedTable> enter(
            OperatorContext context,
            Flux<TableHandle> tables,
            RowType expected,
            String origin,
            Predicate<Checkpoint> passes,
            boolean punctuated) {
        Flux<PartitionedTable> marked = Stages.apply(
                checked(context, tables, expected, origin),
                Stages.Options.named(context.name()),
                () -> new MarkerEntry(context, passes, punctuated));
        return Batching.bound(context, punctuated ? LiveBatches.ofSmallTables(context, marked) : marked);
    }

    /** Puts punctuation around the tables, which have no markers. */
    public static Flux<PartitionedTable> punctuate(OperatorContext context, Flux<PartitionedTable> tables) {
        return Stages.apply(
                tables,
                Stages.Options.named(context.name()),
                () -> new MarkerEntry(context, checkpoint -> false, true));
    }

    private static Flux<PartitionedTable> checked(
            OperatorContext context, Flux<TableHandle> tables, RowType expected, String origin) {
        return tables.map(handle -> context.adopt(handle, expected)).doOnNext(table -> {
            if (table.handle().engine() != context.query().engine()) {
                throw new GpuException(origin + " gave a table of another context than the one that the plan runs in.");
            }
            requireColumns(table.handle().schema(), expected.schema(), origin);
        });
    }

    public static void requireColumns(Schema actual, Schema expected, String origin) {
        String difference = SchemaDifference.between(actual.getFields(), expected.getFields(), Boundaries::fits);
        if (!difference.isEmpty()) {
            throw new GpuException(origin + " gave a table with other columns than expected: " + difference + ".");
        }
    }

    private static boolean fits(Field actual, Field expected) {
        return (expected.isNullable() || !actual.isNullable())
                && (actual.equals(expected) || ValueType.of(actual).equals(ValueType.of(expected)));
    }

    /** Gives at least one table, and all with exactly these columns, under their labels. The run's end still closes them. */
    public static Flux<TableHandle> leave(OperatorContext context, Flux<PendingTable> tables, RowType columns) {
        Markers markers = new Markers(context, columns);
        Predicate<PartitionedTable> isExact = table -> table.handle().schema().equals(columns.schema());
        Flux<PartitionedTable> exact = context.inOrder(
                tables,
                table -> List.of(
                        table.isMarker()
                                ? withColumns(table, markers)
                                : Pipelines.task(context, table.then(List::of, columns, Stream::of), isExact)));
        return exact.switchIfEmpty(context.once(
                        List.of(), MemoryEstimate.NONE, step -> List.of(step.keep(step.nulls(columns, 0), null))))
                .map(PartitionedTable::handle);
    }

    private static Task<PartitionedTable> withColumns(PendingTable marker, Markers markers) {
        try (marker) {
            return markers.passing(requireNonNull(marker.checkpoint()));
        }
    }
}
