package dev.reactorgpu.ops.internal.source.flux;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.operator.EndlessMark;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.SpillableBuffer;
import dev.reactorgpu.ops.internal.source.OpaqueSnapshot;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One subscription to a flux for each run. Two of these are never equal, even for the same flux. */
public final class FluxSource implements TableSource {
    /** Names such a source in errors. */
    public static final String ORIGIN = "A frame's flux";

    public final Flux<GpuTable> flux;

    /** Null to take that of the first table. */
    public final @Nullable Schema schema;

    public FluxSource(Flux<GpuTable> flux, @Nullable Schema schema) {
        this.flux = flux;
        this.schema = schema;
    }

    @Override
    public boolean bringsContext() {
        return true;
    }

    @Override
    public Mono<TableSnapshot> open(Options options) {
        return Mono.deferContextual(view -> {
            EndlessMark endless = new EndlessMark();
            endless.listen(() -> EndlessInput.announce(view));
            return open(options, endless);
        });
    }

    private Mono<TableSnapshot> open(Options options, EndlessMark endless) {
        SpillableBuffer<PartitionedTable> buffer = new SpillableBuffer<PartitionedTable>(
                options.scope(),
                Internals.claim(flux)
                        .contextWrite(endless::putInto)
                        .map(table -> new PartitionedTable(table, RowType.of(), null)),
                1);
        return (schema == null || options.needsEngine() ? buffer.peek() : Mono.<Void>empty())
                .then(Mono.fromSupplier(() -> {
                    Optional<TableHandle> first =
                            Optional.ofNullable(buffer.first()).map(PartitionedTable::handle);
                    Schema columns = requireColumns(
                            schema != null
                                    ? schema
                                    : first.map(TableHandle::schema).orElse(null));
                    return new Snapshot(buffer, columns, first.map(TableHandle::engine), endless);
                }));
    }

    /** Takes a flux's schema, which is null if it was not declared and there was no table. */
    public static Schema requireColumns(@Nullable Schema schema) {
        if (schema == null) {
            throw new GpuException(
                    "A flux ended without a table, so its columns are unknown. Emit a table without rows, or use Frame.from(flux, schema).");
        } else if (schema.getFields().isEmpty()) {
            throw new GpuException("A frame needs at least one column.");
        }
        return schema;
    }

    /** The subscription, with the tables that have arrived so far. */
    public record Snapshot(
            SpillableBuffer<PartitionedTable> buffer, Schema schema, Optional<Engine> engine, EndlessMark endless)
            implements OpaqueSnapshot {
        @Override
        public String name() {
            return "Input";
        }

        @Override
        public String origin() {
            return ORIGIN;
        }

        @Override
        public Flux<TableHandle> read(Engine running, ScanRequest request) {
            return buffer.read().map(PartitionedTable::handle);
        }
    }
}
