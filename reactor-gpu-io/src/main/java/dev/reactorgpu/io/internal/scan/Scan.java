package dev.reactorgpu.io.internal.scan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import java.util.ArrayList;
import java.util.List;
import reactor.core.publisher.Flux;

/** One subscription to a source. It turns footers into tasks, a few files at a time. */
public final class Scan {
    private final Engine engine;
    private final Dataset dataset;

    private interface Planning extends HostTask<TableHandle> {
        @Override
        default boolean isPlanning() {
            return true;
        }
    }

    private Scan(Engine engine, Dataset dataset) {
        this.engine = engine;
        this.dataset = dataset;
    }

    public static Flux<TableHandle> flux(Engine engine, ScanSpec spec) {
        String name = "read of " + spec.locations().get(0) + (spec.locations().size() > 1 ? " and others" : "");
        Planning open = () -> new Scan(engine, new Dataset(spec)).plan(0, false);
        return Stages.source(engine, new Stages.Options(name, Stages.WINDOW, spec.ordered()), () -> open);
    }

    Engine engine() {
        return engine;
    }

    Dataset dataset() {
        return dataset;
    }

    private Result<TableHandle> plan(int from, boolean anyBefore) {
        engine.requireOpen();
        int to = Math.min(dataset.fileCount(), from + SchemaResolver.FOOTERS_AT_ONCE);
        List<Task<TableHandle>> tasks = new ArrayList<>();
        List<Piece> batch = new ArrayList<>();
        long bytes = 0;
        for (Piece piece : dataset.pieces(from, to)) {
            if (!batch.isEmpty()
                    && (bytes + piece.decodedBytes() > engine.batchBytes() || !canJoin(batch.get(0), piece))) {
                tasks.add(read(batch));
                batch = new ArrayList<>();
                bytes = 0;
            }
            batch.add(piece);
            bytes += piece.decodedBytes();
        }
        if (!batch.isEmpty()) {
            tasks.add(read(batch));
        }
        boolean any = anyBefore || !tasks.isEmpty();
        if (to < dataset.fileCount()) {
            tasks.add((Planning) () -> plan(to, any));
        } else if (!any) {
            HostTable empty = HostTable.empty(dataset.schema(), engine.hostAllocator());
            return Result.of(engine.adopt(empty, dataset.schema(), "an empty read"));
        }
        return Result.then(tasks);
    }

    @SuppressWarnings("ReferenceEquality") // Equal layouts are one object.
    private boolean canJoin(Piece a, Piece b) {
        return a.layout() == b.layout() && DeviceRead.suits(a, engine) == DeviceRead.suits(b, engine);
    }

    private Task<TableHandle> read(List<Piece> pieces) {
        return DeviceRead.suits(pieces.get(0), engine) ? new DeviceRead(this, pieces) : new HostRead(this, pieces);
    }
}
