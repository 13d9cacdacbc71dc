package dev.reactorgpu.io.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.internal.host.SchemaDifference;
import dev.reactorgpu.internal.util.Threads;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Turns a flux of tables into the bytes of one document, in any {@link TableEncoder}'s format. */
public final class TableStreams {
    private static final Schema NO_COLUMNS = new Schema(List.of());

    private TableStreams() {}

    /**
     * A terminal: it owns the tables, and asks for one when the bytes of the last have been taken. It emits nothing before the
     * first table, so a failure until then leaves no partial output.
     *
     * @param encoders makes one for each subscription
     */
    public static Flux<byte[]> encode(Flux<GpuTable> tables, Supplier<TableEncoder> encoders) {
        return tables.as(GpuFlux.use(flux -> chunks(flux.contextWrite(ContextBoundary::leave), encoders.get())
                        .contextWrite(ContextBoundary::enter)))
                .subscribeOn(Threads.signals());
    }

    private static Flux<byte[]> chunks(Flux<GpuTable> tables, TableEncoder encoder) {
        AtomicReference<@Nullable Schema> first = new AtomicReference<>();
        return tables.concatMap(
                        table -> {
                            Flux<byte[]> rows = Flux.defer(() -> encoder.encode(table));
                            if (first.compareAndSet(null, table.schema())) {
                                return Flux.just(encoder.start(table.schema())).transform(Concat.followedBy(rows));
                            }
                            requireSameColumns(requireNonNull(first.get()), table.schema());
                            return rows;
                        },
                        0)
                .switchIfEmpty(Mono.fromSupplier(() -> encoder.start(NO_COLUMNS)))
                .transform(Concat.followedBy(Mono.fromSupplier(encoder::end)))
                .filter(chunk -> chunk.length > 0);
    }

    private static void requireSameColumns(Schema first, Schema next) {
        String difference = SchemaDifference.between(next.getFields(), first.getFields());
        if (!difference.isEmpty()) {
            throw new GpuException(
                    "The tables of one body must have the same columns, but in a later one " + difference + ".");
        }
    }
}
