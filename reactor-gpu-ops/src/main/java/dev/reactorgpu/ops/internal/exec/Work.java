package dev.reactorgpu.ops.internal.exec;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import java.util.Iterator;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** One running step. Whatever it computes is freed when it ends, unless it was emitted. */
public final class Work {
    private final Site site;
    private final StepContext step;

    Work(Site site, StepContext step) {
        this.site = site;
        this.step = step;
    }

    public Kernels kernels() {
        return site.run().kernels();
    }

    Engine engine() {
        return step.engine();
    }

    Backend backend() {
        return step.backend();
    }

    /** Takes ownership of the batch. */
    public Columns own(Batch batch, Schema schema) {
        return new Columns(this, step.temporary(batch), schema);
    }

    Columns open(TableHandle input) {
        return new Columns(this, input.cell().batch(), input.schema());
    }

    /** The rows of one of the task's inputs. */
    public Columns open(Piece input) {
        return open(input.table());
    }

    /** The rows of several of the task's inputs, one after the other. */
    public Columns open(List<Piece> inputs) {
        return concatenate(inputs.stream().map(this::open).toList());
    }

    public Columns concatenate(List<Columns> parts) {
        List<Columns> filled = parts.stream().filter(part -> part.rows() > 0).toList();
        if (filled.size() < 2) {
            return filled.isEmpty() ? parts.get(0) : filled.get(0);
        }
        return own(
                backend().concatenate(filled.stream().map(Columns::batch).toList()),
                filled.get(0).schema());
    }

    public Columns nulls(Schema schema, int rows) {
        try (TableBuilder builder =
                new TableBuilder(schema.getFields(), step.engine().hostAllocator())) {
            int built = Math.min(1, rows);
            for (int i = 0; i < built * schema.getFields().size(); i++) {
                builder.column(i).appendNull();
            }
            try (HostTable table = builder.build(built)) {
                Columns one = own(backend().upload(table, schema), schema);
                return rows == built ? one : own(backend().repeat(one.batch(), new int[] {rows}), schema);
            }
        }
    }

    /** Makes a piece, even of no rows. The step's result must own it. */
    public Piece keep(Columns columns, @Nullable Part part) {
        int[] all = IntStream.range(0, columns.schema().getFields().size()).toArray();
        return keep(backend().select(columns.batch(), all), columns.schema(), part);
    }

    private Piece keep(Batch batch, Schema schema, @Nullable Part part) {
        TableHandle table = step.emit(batch, schema);
        site.meter().made(table);
        return site.run().piece(table, Part.within(part, Schemas.names(schema)));
    }

    /** Makes a piece if there are rows. */
    public List<Piece> emit(Columns columns, @Nullable Part part) {
        return columns.rows() == 0 ? List.of() : List.of(keep(columns, part));
    }

    /** Makes as many pieces as it takes to keep each near the usual size. */
    public List<Piece> emitBounded(Columns columns, @Nullable Part part) {
        long count =
                Math.min(columns.rows(), columns.batch().bytes() / site.run().batchBytes());
        if (count < 2) {
            return emit(columns, part);
        }
        int[] bounds = LongStream.rangeClosed(0, count)
                .mapToInt(i -> (int) (i * columns.rows() / count))
                .toArray();
        return split(columns, bounds, i -> part).values().stream().toList();
    }

    /** Makes a piece of the rows between each two neighbouring bounds that differ, by the first bound's position. */
    public SortedMap<Integer, Piece> split(Columns columns, int[] bounds, IntFunction<@Nullable Part> parts) {
        List<Batch> batches =
                backend().split(columns.batch(), IntStream.of(bounds).distinct().toArray());
        Iterator<Batch> remaining = batches.iterator();
        try {
            SortedMap<Integer, Piece> pieces = new TreeMap<>();
            for (int i = 0; i + 1 < bounds.length; i++) {
                if (bounds[i] < bounds[i + 1]) {
                    pieces.put(i, keep(remaining.next(), columns.schema(), parts.apply(i)));
                }
            }
            return pieces;
        } finally {
            remaining.forEachRemaining(step::temporary);
        }
    }
}
