package dev.reactorgpu.ops.internal.source;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Rows that an operator holds, as the source of a plan of its own. */
public record HeldRows(Schema schema, Flux<TableHandle> tables) implements OpaqueSnapshot {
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
        return tables;
    }
}
