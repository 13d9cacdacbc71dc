package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.CheckpointOrder;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Where a flux enters a plan, takes the checkpoints off its tables and drops the tables without rows. */
final class MarkerEntry implements Operator<PartitionedTable, PartitionedTable> {
    private final QueryContext query;
    private final Markers markers;
    private final CheckpointOrder order = new CheckpointOrder("A plan");
    private final Predicate<Checkpoint> passes;
    private boolean punctuated;
    private boolean started;

    /**
     * @param passes gets each checkpoint, and says whether it goes on as a marker
     * @param punctuated whether a {@link Markers#PUNCTUATION} is wanted around each table if none does
     */
    MarkerEntry(OperatorContext context, Predicate<Checkpoint> passes, boolean punctuated) {
        query = context.query();
        markers = new Markers(context);
        this.passes = passes;
        this.punctuated = punctuated;
    }

    @Override
    public List<Task<PartitionedTable>> accept(PartitionedTable table) {
        try (table) {
            Checkpoint checkpoint = table.handle().checkpoint();
            if (checkpoint != null) {
                order.require(checkpoint);
            }
            Checkpoint passed = checkpoint != null && passes.test(checkpoint) ? checkpoint : null;
            punctuated &= passed == null;
            List<Task<PartitionedTable>> tasks = new ArrayList<>();
            if (punctuated && !started) {
                tasks.add(markers.passing(Markers.PUNCTUATION));
            }
            started = true;
            if (table.rows() > 0) {
                tasks.add(OperatorContext.passing(query.table(table.handle().claimWith(null), table.columns(), null)));
            }
            if (passed != null || (punctuated && table.rows() > 0)) {
                tasks.add(markers.passing(passed != null ? passed : Markers.PUNCTUATION));
            }
            return tasks;
        }
    }
}
