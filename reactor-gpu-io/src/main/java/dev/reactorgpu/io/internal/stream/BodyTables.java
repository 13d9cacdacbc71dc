package dev.reactorgpu.io.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Threads;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** One subscription to the tables of a body, in any format. A cancel can come in the middle of a table, hence the lock. */
public final class BodyTables<F> {
    private static final String STAGE = "Decoding a body";

    private final Owned owned = new Owned();
    private final Engine engine;
    private final TableDecoder<F> decoder;
    private boolean anyTable;
    private boolean closed;

    private BodyTables(Engine engine, TableDecoder<F> decoder) {
        this.engine = engine;
        this.decoder = decoder;
        owned.add(engine.hold());
        owned.add(decoder);
    }

    /**
     * Makes a table only when one was requested, and at least one if the columns are known. The subscriber owns them. Bad input ends the
     * flux with an {@link InvalidInputException} or a {@link TooLargeException}.
     *
     * @param decoders makes one for each subscription, which allocates nothing before its first frame
     */
    public static <F> Flux<GpuTable> decode(
            GpuContext gpu,
            Flux<byte[]> chunks,
            Supplier<Framer<F>> framers,
            Function<BufferAllocator, TableDecoder<F>> decoders) {
        Engine engine = Internals.engine(gpu);
        return Flux.using(
                        () -> new BodyTables<>(engine, decoders.apply(engine.hostAllocator())),
                        body -> frames(chunks, framers.get())
                                .concatMap(body::tablesOf, 0)
                                .transform(Concat.followedBy(drain(() -> {}, body::last))),
                        body -> Threads.signals().schedule(body::close))
                .doOnDiscard(GpuTable.class, GpuTable::close);
    }

    private static <F> Flux<F> frames(Flux<byte[]> chunks, Framer<F> framer) {
        Function<Supplier<List<F>>, Flux<F>> guarded = step -> Flux.fromIterable(Failures.guarded(STAGE, step));
        return chunks.concatMap(chunk -> guarded.apply(() -> framer.accept(chunk)), 0)
                .transform(Concat.followedBy(Flux.defer(() -> guarded.apply(framer::end))));
    }

    private Flux<GpuTable> tablesOf(F frame) {
        return drain(() -> accept(frame), this::next);
    }

    private static Flux<GpuTable> drain(Runnable start, Supplier<@Nullable GpuTable> tables) {
        return Flux.defer(() -> {
                    Failures.guard(STAGE, start);
                    return Flux.<GpuTable>generate(sink -> {
                        GpuTable table = Failures.<@Nullable GpuTable>guarded(STAGE, tables);
                        if (table == null) {
                            sink.complete();
                        } else {
                            sink.next(table);
                        }
                    });
                })
                .subscribeOn(Threads.signals());
    }

    private synchronized void accept(F frame) {
        if (!closed) {
            engine.requireOpen();
            decoder.accept(frame);
        }
    }

    private synchronized @Nullable GpuTable next() {
        HostTable table = closed ? null : decoder.next();
        return table == null ? null : publish(table);
    }

    /** Carries the columns of a body without rows. */
    private synchronized @Nullable GpuTable last() {
        Schema schema = decoder.schema();
        if (closed || anyTable || schema == null) {
            close();
            return null;
        }
        return publish(HostTable.empty(schema, engine.hostAllocator()));
    }

    private GpuTable publish(HostTable table) {
        anyTable = true;
        return Internals.publish(engine.adopt(table, requireNonNull(decoder.schema()), "an HTTP body"));
    }

    private synchronized void close() {
        closed = true;
        owned.close();
    }
}
