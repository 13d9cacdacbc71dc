package dev.reactorgpu.spark.internal.stage;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.internal.plan.Ordering;
import dev.reactorgpu.ops.internal.source.OpaqueSnapshot;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import dev.reactorgpu.spark.internal.block.Block;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * Rows that a task gets from the driver or from an earlier stage.
 *
 * @param rows about how many
 * @param bytes about how large they are
 * @param tables set by the task, where it runs
 */
public record StageInput(
        Schema schema,
        InputLocation location,
        Selection selection,
        double rows,
        long bytes,
        @Nullable Flux<TableHandle> tables)
        implements OpaqueSnapshot {
    /** What the task takes of the location's blocks. */
    public sealed interface Selection {}

    public record AllRows() implements Selection {}

    /** Only the {@linkplain Block#limits limits} of sorted blocks. */
    public record Limits() implements Selection {}

    /** The rows of sorted blocks that have {@code index} of the sorted {@code cuts} before them or equal to them. */
    public record Range(Ordering order, List<Block> cuts, int index) implements Selection {}

    public StageInput reading(Flux<TableHandle> connected) {
        return new StageInput(schema, location, selection, rows, bytes, connected);
    }

    @Override
    public String name() {
        return "Input";
    }

    @Override
    public String origin() {
        return "An exchange";
    }

    @Override
    public TableStatistics statistics() {
        return TableStatistics.ofRows(rows);
    }

    @Override
    public Flux<TableHandle> read(Engine engine, ScanRequest request) {
        return requireNonNull(tables);
    }
}
