package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Resource;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.memory.BufferAllocator;

/** A step on one table, which it owns. If the table is too large, the step is applied to each half. */
public final class TableTask<O extends Resource> implements DeviceTask<O> {
    /** What to do with a table. It must hold for any part of the table's rows as well. */
    public interface Action<O extends Resource> {
        long estimate(long inputBytes, int rows);

        /** Borrows {@code input}, which is on the device. */
        Result<O> run(TableHandle input, StepContext step) throws Exception;

        /** Further tables that must be on the device while it runs in this context. The action keeps owning them. */
        default Collection<TableHandle> state(Engine engine) {
            return List.of();
        }

        default boolean isRetryable() {
            return true;
        }
    }

    private final TableHandle input;
    private final int from;
    private final int to;
    private final Action<O> action;

    public TableTask(TableHandle input, Action<O> action) {
        this(input, 0, input.rows(), action);
    }

    private TableTask(TableHandle input, int from, int to, Action<O> action) {
        this.input = input;
        this.from = from;
        this.to = to;
        this.action = action;
    }

    private boolean isWhole() {
        return to - from == input.rows();
    }

    @Override
    public Engine engine() {
        return input.engine();
    }

    /** A part is cut on the host, so that the whole table need not fit on the device. */
    @Override
    public List<TableHandle> inputs() {
        return isWhole()
                ? Stream.concat(Stream.of(input), action.state(engine()).stream())
                        .toList()
                : List.of();
    }

    @Override
    public long estimate() {
        return isWhole() ? action.estimate(input.bytes(), input.rows()) : 0;
    }

    @Override
    public Result<O> run(StepContext step) throws Exception {
        if (isWhole()) {
            return action.run(input, step);
        }
        BufferAllocator allocator = engine().hostAllocator();
        try (HostTable whole = input.copyToHost(allocator::buffer)) {
            HostTable part = RowCopier.copy(List.of(whole), table -> RowRanges.of(from, to), allocator);
            TableHandle rows = engine().adopt(part, input.schema(), input.origin());
            return Result.then(new TableTask<>(rows.claimWith(to == input.rows() ? input.checkpoint() : null), action));
        }
    }

    @Override
    public boolean isRetryable() {
        return !isWhole() || action.isRetryable();
    }

    @Override
    public List<Task<O>> split() {
        int middle = input.rows() / 2;
        return middle == 0 || !isWhole()
                ? List.of()
                : List.of(
                        new TableTask<>(input.share(), 0, middle, action),
                        new TableTask<>(input.share(), middle, input.rows(), action));
    }

    @Override
    public void close() {
        input.close();
    }
}
