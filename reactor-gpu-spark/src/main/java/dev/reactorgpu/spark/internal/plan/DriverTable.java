package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.internal.source.OpaqueSnapshot;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.flux.FluxSource;
import dev.reactorgpu.spark.internal.block.Block;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** The rows of a flux, which the driver has read. */
public record DriverTable(Schema schema, List<Block> blocks) implements OpaqueSnapshot {
    @Override
    public String name() {
        return "Input";
    }

    @Override
    public String origin() {
        return FluxSource.ORIGIN;
    }

    @Override
    public Flux<TableHandle> read(Engine engine, ScanRequest request) {
        throw new IllegalStateException("Tasks read a copy of the blocks instead");
    }
}
