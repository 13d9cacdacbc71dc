package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** One running step. Whatever it computes is freed when it ends, unless it was emitted. */
public final class KernelContext {
    private final OperatorContext context;
    private final StepContext step;
    private @Nullable Owned innermost;

    KernelContext(OperatorContext context, StepContext step) {
        this.context = context;
        this.step = step;
    }

    public Kernels kernels() {
        return context.query().kernels();
    }

    Engine engine() {
        return step.engine();
    }

    public Backend backend() {
        return step.backend();
    }

    /** Takes ownership of a batch that is only a stage on the way. */
    Batch temporary(Batch batch) {
        return innermost != null ? innermost.add(batch) : step.temporary(batch);
    }

    /** Frees what the computation makes on its way at once, and not only when the step ends. */
    public Columns freeingTemporaries(Supplier<Columns> computation) {
        Owned outer = innermost;
        return keepingOnlyTables(() -> {
            Columns result = computation.get();
            innermost = outer;
            return result.select(result.type().symbols());
        });
    }

    /** The same for work whose results are tables. */
    public <T> T keepingOnlyTables(Supplier<T> work) {
        Owned outer = innermost;
        try (Owned temporaries = new Owned()) {
            innermost = temporaries;
            return work.get();
        } finally {
            innermost = outer;
        }
    }

    /** Takes ownership of the batch. */
    public Columns own(Batch batch, RowType type) {
        return new Columns(this, temporary(batch), type);
    }

    Columns open(TableHandle input, RowType type) {
        return new Columns(this, input.cell().batch(), type);
    }

    /** The rows of one of the task's inputs. */
    public Columns open(PartitionedTable input) {
        return open(input.handle(), input.columns());
    }

    /** The rows of several of the task's inputs, one after the other. */
    public Columns open(List<PartitionedTable> inputs) {
        return concatenate(inputs.stream().map(this::open).toList());
    }

    public Columns concatenate(List<Columns> inputs) {
        List<Columns> filled = inputs.stream().filter(input -> input.rows() > 0).toList();
        if (filled.size() < 2) {
            return filled.isEmpty() ? inputs.get(0) : filled.get(0);
        }
        return own(
                kernels().concatenate(filled.stream().map(Columns::batch).toList()),
                filled.get(0).type());
    }

    public Columns nulls(RowType type, int rows) {
        try (TableBuilder builder =
                new TableBuilder(type.schema().getFields(), step.engine().hostAllocator())) {
            int built = Math.min(1, rows);
            for (int i = 0; i < built * type.size(); i++) {
                builder.column(i).appendNull();
            }
            try (HostTable table = builder.build(built)) {
                Columns one = own(backend().upload(table, type.schema()), type);
                return rows == built ? one : own(backend().repeat(one.batch(), new int[] {rows}), type);
            }
        }
    }

    /** The numbers from 0 on, as {@link Columns#ROW_NUMBER}. */
    public Columns rowNumbers(int rows) {
        return own(kernels().sequence(rows), Columns.ROW_NUMBERS);
    }

    /** Makes a table, even of no rows. The step's result must own it. */
    public PartitionedTable keep(Columns columns, @Nullable HashPartition partition) {
        int[] all = IntStream.range(0, columns.type().size()).toArray();
        return keep(backend().select(columns.batch(), all), columns.type(), partition);
    }

    private PartitionedTable keep(Batch batch, RowType type, @Nullable HashPartition partition) {
        TableHandle handle = step.emit(batch, type.schema());
        context.stats().made(handle);
        return context.query().table(handle, type, HashPartition.within(partition, type));
    }

    /** Makes a table if there are rows. */
    public List<PartitionedTable> emit(Columns columns, @Nullable HashPartition partition) {
        return columns.rows() == 0 ? List.of() : List.of(keep(columns, partition));
    }

    /** Makes as many tables as it takes to keep each near the usual size. */
    public List<PartitionedTable> emitBounded(Columns columns, @Nullable HashPartition partition) {
        return emitInParts(columns, columns.batch().bytes() / context.query().batchBytes(), partition);
    }

    /** Makes so many tables of equal length, but at least one and no empty one. */
    List<PartitionedTable> emitInParts(Columns columns, long parts, @Nullable HashPartition partition) {
        long count = Math.min(columns.rows(), parts);
        if (count < 2) {
            return emit(columns, partition);
        }
        int[] bounds = LongStream.rangeClosed(0, count)
                .mapToInt(i -> (int) (i * columns.rows() / count))
                .toArray();
        return split(columns, bounds, i -> partition).values().stream().toList();
    }

    /** Makes a table of the rows between each two neighbouring bounds that differ, by the first bound's position. */
    public SortedMap<Integer, PartitionedTable> split(
            Columns columns, int[] bounds, IntFunction<@Nullable HashPartition> partitions) {
        List<Batch> batches =
                backend().split(columns.batch(), IntStream.of(bounds).distinct().toArray());
        Iterator<Batch> remaining = batches.iterator();
        try {
            SortedMap<Integer, PartitionedTable> tables = new TreeMap<>();
            for (int i = 0; i + 1 < bounds.length; i++) {
                if (bounds[i] < bounds[i + 1]) {
                    tables.put(i, keep(remaining.next(), columns.type(), partitions.apply(i)));
                }
            }
            return tables;
        } finally {
            remaining.forEachRemaining(step::temporary);
        }
    }
}
