package dev.reactorgpu.ops.internal.source;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Tables that an operator holds, as the source of a plan of its own. They must stay open while that runs. */
public record BorrowedTables(Schema schema, List<TableHandle> tables) implements OpaqueSnapshot {
    @Override
    public String name() {
        return "State";
    }

    @Override
    public String origin() {
        return "An operator's state";
    }

    @Override
    public Flux<TableHandle> read(Engine engine, ScanRequest request) {
        return Flux.fromIterable(tables).map(TableHandle::share);
    }
}
