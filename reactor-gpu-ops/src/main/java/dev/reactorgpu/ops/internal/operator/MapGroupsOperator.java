package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.FunctionRunner;
import dev.reactorgpu.internal.flow.FunctionRunner.Piece;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.plan.MapGroupsNode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Operators;

/**
 * Decides which rows each call of a user's function gets, from tables that come group after group. It holds only the group that has not
 * ended yet. Small groups share a step, so that they also share its cost.
 */
public final class MapGroupsOperator implements Operator<GroupedTable, PartitionedTable> {
    /** A step cannot be cancelled between its calls. */
    private static final int MOST_GROUPS_IN_STEP = 64;

    private final QueryContext query;
    private final FunctionRunner function;
    private final GroupTasks tasks;
    private final long largestTable;
    private final List<Task<PartitionedTable>> ready = new ArrayList<>();

    /** The rows of the current group that are in no task yet. */
    private final List<TableSlice> open = new ArrayList<>();

    private List<Optional<ByteBuffer>> openKey = List.of();
    private boolean startsGroup = true;
    private boolean refused;

    /** What a call's input, scratch and output may take together. */
    private long room;

    private MapGroupsOperator(QueryContext query, FunctionRunner function, GroupTasks tasks, RowType arguments) {
        this.query = query;
        this.function = function;
        this.tasks = tasks;
        largestTable = QueryContext.largestTable(arguments);
    }

    public static Flux<PartitionedTable> apply(
            OperatorContext context, Flux<PartitionedTable> input, MapGroupsNode node, RowType columns) {
        RowType arguments = columns.select(node.arguments());
        Flux<PartitionedTable> results = Flux.defer(() -> {
            FunctionRunner function = node.function().get();
            GroupTasks tasks = new GroupTasks(context, node, arguments, function);
            return Stages.<GroupedTable, PartitionedTable>apply(
                            GroupedTable.of(context, input, node.keys()),
                            function.stage(context.name()),
                            () -> new MapGroupsOperator(context.query(), function, tasks, arguments))
                    .onErrorMap(tasks::withKey);
        });
        return Boundaries.enter(context, results.map(PartitionedTable::handle), node.columns(), GroupTasks.ORIGIN);
    }

    @Override
    public List<Task<PartitionedTable>> accept(GroupedTable input) {
        try (input) {
            prepare();
            if (!input.firstKey().equals(openKey)) {
                release(true);
            }
            openKey = input.lastKey();
            for (int group = 0; group < input.groups() && !refused; ) {
                int end = endOfSmallGroups(input, group);
                if (end > group) {
                    addSmallGroups(input, group, end);
                    group = end;
                } else {
                    extend(input.slice(group, group + 1));
                    group++;
                    if (group < input.groups()) {
                        release(true);
                    }
                }
            }
        }
        return takeReady();
    }

    /** A quarter of the budget stays free for the tables that a group is cut from, and for gaps in the pool. */
    private void prepare() {
        Engine engine = query.engine();
        function.prepare(engine);
        long states =
                function.state(engine).stream().mapToLong(TableHandle::bytes).sum();
        room = (engine.semaphore().limit() - states) / 4 * 3;
    }

    private long need(long bytes, int rows) {
        return Operators.addCap(bytes, function.estimate(bytes, rows));
    }

    /** Takes only groups that are wholly in the table, and so few that every stream gets some. */
    private int endOfSmallGroups(GroupedTable input, int from) {
        long most = Sizes.clamp(input.groups() / (2L * query.engine().streams()), 1, MOST_GROUPS_IN_STEP);
        long left = Math.min(room, query.batchBytes());
        int end = from;
        while (from > 0 && end < input.groups() - 1 && end - from < most) {
            TableSlice group = input.slice(end, end + 1);
            left -= need(group.bytes(), group.rows());
            if (left < 0) {
                break;
            }
            end++;
        }
        return end;
    }

    private void addSmallGroups(GroupedTable input, int from, int to) {
        TableSlice rows = input.slice(from, to);
        int[] bounds = IntStream.rangeClosed(from, to)
                .map(group -> input.bounds()[group] - rows.from())
                .toArray();
        ready.add(tasks.call(List.of(share(rows, rows.from(), rows.to())), bounds, Piece.WHOLE));
    }

    /** Adds rows to the current group. A piece is released only when more rows follow, so the last one has rows too. */
    private void extend(TableSlice rows) {
        int from = rows.from();
        while (true) {
            int end = endOfWhatFits(new TableSlice(rows.table(), from, rows.to()));
            if (end > from) {
                open.add(share(rows, from, end));
            }
            if (end == rows.to()) {
                return;
            } else if (open.isEmpty() || !function.acceptsPieces()) {
                refused = true;
                ready.add(tasks.refusal(share(rows, end, end + 1), TableSlice.bytes(open), openRows()));
                return;
            }
            release(false);
            from = end;
        }
    }

    private int endOfWhatFits(TableSlice rows) {
        long bytesBefore = TableSlice.bytes(open);
        int rowsBefore = openRows();
        int fitting = rows.from();
        int most = rows.to();
        for (int end = most; fitting < most; end = (fitting + most + 1) >>> 1) {
            TableSlice more = new TableSlice(rows.table(), rows.from(), end);
            long bytes = bytesBefore + more.bytes();
            long count = (long) rowsBefore + more.rows();
            if (bytes <= largestTable && count < Integer.MAX_VALUE && need(bytes, (int) count) <= room) {
                fitting = end;
            } else {
                most = end - 1;
            }
        }
        return fitting;
    }

    private int openRows() {
        return open.stream().mapToInt(TableSlice::rows).sum();
    }

    private TableSlice share(TableSlice rows, int from, int to) {
        return new TableSlice(query.share(rows.table()), from, to);
    }

    /** Makes a call of the open rows. */
    private void release(boolean endsGroup) {
        if (!open.isEmpty() && !refused) {
            ready.add(tasks.call(List.copyOf(open), new int[] {0, openRows()}, new Piece(startsGroup, endsGroup)));
            open.clear();
            startsGroup = endsGroup;
        }
    }

    private List<Task<PartitionedTable>> takeReady() {
        List<Task<PartitionedTable>> taken = List.copyOf(ready);
        ready.clear();
        return taken;
    }

    @Override
    public List<Task<PartitionedTable>> finish() {
        release(true);
        return takeReady();
    }

    @Override
    public void close() {
        try (function) {
            Owned.closeAll(ready);
            Owned.closeAll(TableSlice.tables(open));
        }
    }
}
