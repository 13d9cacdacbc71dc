package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.DeviceTask;
import dev.reactorgpu.internal.flow.FunctionRunner;
import dev.reactorgpu.internal.flow.FunctionRunner.Piece;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.cpu.Cells;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.MapGroupsNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import reactor.core.publisher.Operators;

/**
 * The tasks of a function over groups, for one subscription. One step makes a table of each group, the next calls the function, and a
 * third joins small results. They are apart because only a step's inputs are safe from spilling, and the calls may not be retryable.
 */
final class GroupTasks {
    static final String ORIGIN = "The function in mapGroups";

    private final OperatorContext context;
    private final MapGroupsNode node;
    private final RowType arguments;
    private final FunctionRunner function;

    /** The group that met each allocation failure. */
    private final Map<Throwable, String> outOfRoom = new ConcurrentHashMap<>();

    GroupTasks(OperatorContext context, MapGroupsNode node, RowType arguments, FunctionRunner function) {
        this.context = context;
        this.node = node;
        this.arguments = arguments;
        this.function = function;
    }

    /**
     * Takes ownership of the slices' tables.
     *
     * @param bounds where each call's rows start among all the rows, and then the row count
     */
    Task<PartitionedTable> call(List<TableSlice> slices, int[] bounds, Piece piece) {
        context.stats().chose(piece.isWhole() ? "whole groups" : "in pieces");
        boolean several = bounds.length > 2;
        return context.task(TableSlice.tables(slices), (several ? 2 : 1) * TableSlice.bytes(slices), step -> {
            try {
                Columns rows = step.concatenate(
                                slices.stream().map(slice -> slice.open(step)).toList())
                        .conform(arguments);
                List<PartitionedTable> groups = several
                        ? List.copyOf(step.split(rows, bounds, i -> null).values())
                        : List.of(step.keep(rows, null));
                return Result.then(new Calls(groups, piece));
            } catch (RuntimeException | OutOfMemoryError e) {
                remember(e, step, slices.get(0));
                throw e;
            }
        });
    }

    /** Fails for the group of the slice's first row, of which only so much would fit. It takes ownership of the slice's table. */
    Task<PartitionedTable> refusal(TableSlice row, long fittingBytes, int fittingRows) {
        return context.task(List.of(row.table()), 0, step -> {
            String message = group(step, row) + " does not fit on the device. A budget of "
                    + Sizes.format(step.engine().semaphore().limit()) + " has room for a call on "
                    + (fittingRows == 0
                            ? "none of its rows. Raise deviceMemory, or declare less scratch."
                            : fittingRows + " of its rows, or " + Sizes.format(fittingBytes)
                                    + ". Raise deviceMemory, or take it in pieces with MapOptions.inPieces().");
            // A step that threw this would be retried.
            HostTask<PartitionedTable> failure = () -> {
                throw new DeviceMemoryException(message, null);
            };
            return Result.then(failure);
        });
    }

    /** Names the group in the error of a step that ran out of memory for good. */
    Throwable withKey(Throwable error) {
        Throwable cause = error.getCause();
        String group = cause == null ? null : outOfRoom.get(cause);
        return group == null
                ? error
                : new DeviceMemoryException(group + " does not fit on the device. " + error.getMessage(), cause);
    }

    private void remember(Throwable failure, KernelContext step, TableSlice rows) {
        if (step.backend().isOutOfRoom(failure)) {
            outOfRoom.put(failure, group(step, rows));
        }
    }

    /** Names the group of the slice's first row. It needs no device memory. */
    private String group(KernelContext step, TableSlice rows) {
        StringJoiner key = new StringJoiner(" and ", "The group with ", "");
        try (HostTable host = step.open(rows.table()).select(node.names()).download()) {
            for (int i = 0; i < node.names().size(); i++) {
                Symbol name = node.names().get(i);
                Object value = Cells.reader(host.column(i), name.type()).at(rows.from());
                key.add(name + " = " + new Term.Literal(value, name.type()));
            }
        }
        return key.toString();
    }

    /** Calls the function on each of some tables, which it owns. */
    private final class Calls implements DeviceTask<PartitionedTable> {
        private final List<PartitionedTable> groups;
        private final Piece piece;

        Calls(List<PartitionedTable> groups, Piece piece) {
            this.groups = groups;
            this.piece = piece;
        }

        @Override
        public Engine engine() {
            return context.query().engine();
        }

        /** A piece waits until all that is before it has ended. */
        @Override
        public boolean tryStart(boolean first) {
            return first || piece.isWhole();
        }

        @Override
        public List<TableHandle> inputs() {
            return Stream.concat(groups.stream().map(PartitionedTable::handle), function.state(engine()).stream())
                    .toList();
        }

        /** Scratch is freed only when the step ends. */
        @Override
        public long estimate() {
            return groups.stream()
                    .mapToLong(group -> function.estimate(group.bytes(), group.rows()))
                    .reduce(0, Operators::addCap);
        }

        @Override
        public boolean isRetryable() {
            return function.isRetryable();
        }

        @Override
        public Result<PartitionedTable> run(StepContext step) throws Exception {
            long start = System.nanoTime();
            try {
                List<PartitionedTable> results = new ArrayList<>();
                for (PartitionedTable group : groups) {
                    TableHandle result = step.output(callOn(group, step));
                    Boundaries.requireColumns(result.schema(), node.columns().schema(), ORIGIN);
                    if (result.rows() > 0) {
                        results.add(context.adopt(result, node.columns()));
                    } else {
                        result.close();
                    }
                }
                return joinedIfSmall(results);
            } finally {
                context.stats().stepped(System.nanoTime() - start);
            }
        }

        private TableHandle callOn(PartitionedTable group, StepContext step) throws Exception {
            try {
                return function.call(group.handle(), piece, step);
            } catch (RuntimeException | OutOfMemoryError e) {
                remember(e, new KernelContext(context, step), new TableSlice(group, 0, group.rows()));
                throw e;
            }
        }

        @Override
        public void close() {
            Owned.closeAll(groups);
        }
    }

    private Result<PartitionedTable> joinedIfSmall(List<PartitionedTable> results) {
        long bytes = PartitionedTable.bytes(results);
        return results.size() < 2 || bytes > context.query().batchBytes()
                ? new Result<>(results, List.of())
                : Result.then(context.task(results, bytes, step -> Result.of(step.keep(step.open(results), null))));
    }
}
