package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.ops.internal.expr.RowType;
import org.jspecify.annotations.Nullable;

/**
 * Makes markers. In a plan, a checkpoint travels on a table of its own that has no rows, and no other table is empty. Operators that
 * stream pass markers on in order, and the others never get one.
 */
public final class Markers {
    /** Only says that the rows of one input table are complete, so that a watermark can move in a stream without positions. */
    public static final Checkpoint PUNCTUATION = Checkpoint.first(Progress.START);

    private final OperatorContext context;
    private final RowType columns;
    private @Nullable PartitionedTable empty;

    /** Its markers have no columns. */
    public Markers(OperatorContext context) {
        this(context, RowType.of());
    }

    Markers(OperatorContext context, RowType columns) {
        this.context = context;
        this.columns = columns;
    }

    public static boolean isPosition(@Nullable Checkpoint checkpoint) {
        return checkpoint != null && !checkpoint.origin().equals(PUNCTUATION.origin());
    }

    public synchronized PartitionedTable of(Checkpoint checkpoint) {
        QueryContext query = context.query();
        if (empty == null) {
            Engine engine = query.engine();
            HostTable none = HostTable.empty(columns.schema(), engine.hostAllocator());
            empty = query.table(engine.adopt(none, columns.schema(), context.name()), columns, null);
        }
        return query.table(empty.handle().share().claimWith(checkpoint), columns, null);
    }

    public Task<PartitionedTable> passing(Checkpoint checkpoint) {
        return OperatorContext.passing(of(checkpoint));
    }
}
