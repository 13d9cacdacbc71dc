package dev.reactorgpu.ops;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.testing.Rig;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;

/** A frame that runs in the background until this is closed, and the rows that it has given so far. */
final class Running implements AutoCloseable {
    final List<List<Object>> rows = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Void> end;

    Running(Fixture fixture, Frame frame) {
        end = frame.toFlux(fixture.rig.gpu)
                .as(GpuFlux.use(tables -> tables.map(table -> rows.addAll(fixture.rig.rows(table)))))
                .then()
                .toFuture();
    }

    /** Throws if the run has failed. */
    boolean has(int count) {
        end.getNow(null);
        return rows.size() >= count;
    }

    List<Object> await(int count, int column) {
        Rig.await(count + " rows have come", () -> has(count));
        return rows.stream().map(row -> row.get(column)).toList();
    }

    @Override
    public void close() {
        end.cancel(true);
    }
}
