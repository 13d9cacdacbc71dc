package dev.reactorgpu;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.reactorgpu.internal.batching.BatchConverter;
import dev.reactorgpu.internal.batching.BatchSettings;
import dev.reactorgpu.internal.batching.BatchSettings.RecordOffsets;
import dev.reactorgpu.internal.batching.RecordBatcher;
import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Concat;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.util.CallSite;
import dev.reactorgpu.internal.util.Sizes;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * An operator for {@link Flux#transform} that turns records into tables, with the columns of {@link GpuContext#fromRecords}. A table ends
 * at whichever limit it reaches first. It is immutable.
 *
 * <p>The first table has no rows, so that later steps know the schema at once. The records that have come are emitted before the
 * input's completion or error. The subscriber owns the tables, which arrive in order on a thread that may block.
 *
 * <p>Records may arrive on an event loop, because other threads convert them. So a record's arrays and collections must not change once
 * it is emitted. Without demand, it stops requesting when it holds about three batches, or a few thousand records if that is more.
 */
public final class MicroBatches<R extends Record> implements Function<Flux<R>, Flux<GpuTable>> {
    private static final int DEFAULT_ROWS = 65_536;
    private static final long DEFAULT_BYTES = 32 * Sizes.MIB;
    private static final Duration DEFAULT_DELAY = Duration.ofMillis(100);

    private final Engine engine;
    private final RecordWriter writer;
    private final Stages.Options stage;
    private final BatchSettings<R> settings;

    private MicroBatches(Engine engine, RecordWriter writer, Stages.Options stage, BatchSettings<R> settings) {
        this.engine = engine;
        this.writer = writer;
        this.stage = stage;
        this.settings = settings;
    }

    /** Fails at once if a component of the record cannot become a column. */
    public static <R extends Record> MicroBatches<R> of(GpuContext gpu, Class<R> type) {
        Engine engine = gpu.engine();
        RecordWriter writer = RecordWriter.of(type);
        int window = Math.max(2, engine.streams());
        // The records of every batch in the window are on the heap, where they take more than in a table.
        long heapShare = Runtime.getRuntime().maxMemory() / (8L * window);
        long bytes = Math.min(DEFAULT_BYTES, Math.min(engine.batchBytes(), heapShare));
        return new MicroBatches<>(
                engine,
                writer,
                new Stages.Options("MicroBatches at " + CallSite.callerOf(MicroBatches.class), window, true),
                new BatchSettings<>(DEFAULT_ROWS, bytes, DEFAULT_DELAY.toNanos(), writer::bytes, null));
    }

    /** The most rows in a table. The default is 65,536. */
    public MicroBatches<R> maxRows(int rows) {
        return with(
                (int) Sizes.positive("maxRows", rows),
                settings.maxBytes(),
                settings.maxDelayNanos(),
                settings.offsets());
    }

    /**
     * The most bytes in a table, where a character counts as one. A larger record gets a table of its own. The default is 32 MiB, or
     * less with a small heap or device budget. After a thousand records of one size only every sixteenth is measured, so a few
     * unusual ones can then take a table beyond it.
     */
    public MicroBatches<R> maxBytes(long bytes) {
        return with(
                settings.maxRows(), Sizes.positive("maxBytes", bytes), settings.maxDelayNanos(), settings.offsets());
    }

    /**
     * How long a table's first record waits for others, on Reactor's parallel scheduler. A table that nobody has requested by then goes
     * on filling. The default is 100 ms.
     */
    public MicroBatches<R> maxDelay(Duration delay) {
        if (delay.isNegative() || delay.isZero()) {
            throw new IllegalArgumentException("maxDelay must be positive, but is " + delay + ".");
        }
        return with(settings.maxRows(), settings.maxBytes(), NANOSECONDS.convert(delay), settings.offsets());
    }

    /**
     * Gives the tables {@linkplain GpuTable#position positions}, and resumes from one. Offsets must rise within a partition: a record
     * is skipped if {@code from} or an earlier record has reached its offset, so one that is delivered again does no harm.
     *
     * <p>If windows were open at {@code from}, the records that they had seen come first, and later ones wait in tables that can spill.
     * So every partition must be read again from {@code from}. An error drops the records that still wait, which no position includes.
     *
     * @param partition gives an immutable value, which is known by its {@code toString()}
     */
    public MicroBatches<R> offsets(
            Function<? super R, ?> partition, ToLongFunction<? super R> offset, StreamPosition from) {
        return with(
                settings.maxRows(),
                settings.maxBytes(),
                settings.maxDelayNanos(),
                new RecordOffsets<>(requireNonNull(partition), requireNonNull(offset), from.progress));
    }

    private MicroBatches<R> with(int rows, long bytes, long delayNanos, @Nullable RecordOffsets<R> offsets) {
        return new MicroBatches<>(
                engine, writer, stage, new BatchSettings<>(rows, bytes, delayNanos, settings.bytesOf(), offsets));
    }

    /** The schema of every table. */
    public Schema schema() {
        return writer.schema();
    }

    @Override
    public Flux<GpuTable> apply(Flux<R> records) {
        return Internals.publish(Flux.defer(() -> {
            engine.requireOpen();
            AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
            Flux<TableHandle> tables = Stages.apply(
                    RecordBatcher.batches(records.contextWrite(ContextBoundary::leave), settings, failure::set),
                    stage,
                    this::converter);
            return tables.as(Concat.followedBy(Mono.defer(() -> {
                Throwable error = failure.get();
                return error == null ? Mono.empty() : Mono.error(Failures.deliverable(stage.name(), error));
            })));
        }));
    }

    private BatchConverter<R> converter() {
        RecordOffsets<R> offsets = settings.offsets();
        return new BatchConverter<>(
                records -> writer.tableForTransfer(engine, records, stage.name()),
                offsets == null ? null : Checkpoint.first(offsets.from()));
    }
}
