package dev.reactorgpu.io.internal.follow;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.filescan.FileScan;
import dev.reactorgpu.io.internal.parquet.ParquetFormat;
import dev.reactorgpu.io.internal.scan.ParquetDataset;
import dev.reactorgpu.io.internal.scan.ParquetScan;
import dev.reactorgpu.io.internal.scan.ParquetScanSpec;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One subscription to a dataset's commits. Each gives the tables of its files, and then one without rows that carries its checkpoint. */
public final class Follower {
    private static final Duration LOCAL_PAUSE = Duration.ofMillis(50);

    /** Each look at S3 costs two requests. */
    private static final Duration REMOTE_PAUSE = Duration.ofSeconds(1);

    private final Engine engine;
    private final ParquetScanSpec spec;
    private final Progress from;
    private final String root;
    private volatile boolean ended;

    // One poll runs at a time, and each begins after the one before has completed.
    private @Nullable CommitCursor cursor;
    private @Nullable Batch previous;

    /** @param all the dataset's columns, of which {@code output} has the selected ones */
    private record Batch(List<InputFile> files, Checkpoint checkpoint, Schema all, Schema output) implements Resource {
        @Override
        public void close() {}
    }

    private Follower(Engine engine, ParquetScanSpec spec, Progress from) {
        this.engine = engine;
        this.spec = spec;
        this.from = from;
        root = spec.locations().get(0);
    }

    public static Flux<TableHandle> flux(Engine engine, ParquetScanSpec spec, Progress from) {
        return Flux.deferContextual(subscriber -> {
            if (spec.locations().size() > 1) {
                throw new DatasetException("Cannot follow " + spec.locations() + ": a follower reads one folder.");
            }
            EndlessInput.announce(subscriber);
            Follower follower = new Follower(engine, spec, from);
            return Stages.apply(
                    follower.batches(), Stages.Options.named("follow of " + follower.root), () -> follower.new Reads());
        });
    }

    private Flux<Batch> batches() {
        Mono<Batch> pause = Mono.delay(Locations.isS3(root) ? REMOTE_PAUSE : LOCAL_PAUSE, Threads.signals())
                .then(Mono.empty());
        return FileScan.inspect(this::poll)
                .flatMap(batch -> batch.map(Mono::just).orElse(pause))
                .repeat();
    }

    private Optional<Batch> poll() {
        try {
            engine.requireOpen();
            Optional<Batch> next = previous == null ? Optional.of(open()) : after(previous);
            previous = next.orElse(previous);
            return next;
        } catch (RuntimeException e) {
            if (ended) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private Batch open() {
        cursor = new CommitCursor(
                new DatasetLocation(spec.storages().apply(root), root, ParquetFormat.INSTANCE), from, () -> ended);
        List<InputFile> files = inputs(cursor.open());
        if (files.isEmpty() && spec.declared() == null) {
            throw new DatasetException("There are no data files at " + root
                    + ", so its columns are unknown. Declare a schema to follow it before its first commit.");
        }
        ParquetDataset dataset = ParquetDataset.describe(spec, files);
        return new Batch(List.of(), Checkpoint.first(from), dataset.allColumns(), dataset.schema());
    }

    private Optional<Batch> after(Batch last) {
        return requireNonNull(cursor)
                .next()
                .map(added ->
                        new Batch(inputs(added.files()), last.checkpoint.next(added.reached()), last.all, last.output));
    }

    private List<InputFile> inputs(List<StoredFile> files) {
        return InputFile.below(spec.storages().apply(root), root, files);
    }

    private final class Reads implements Operator<Batch, TableHandle> {
        private final Owned hold = new Owned();

        @Override
        public List<Task<TableHandle>> accept(Batch batch) {
            if (batch.checkpoint.isFirst()) {
                hold.add(engine.hold());
            }
            HostTask<TableHandle> position = () -> Result.of(engine.adopt(
                            HostTable.empty(batch.output, engine.hostAllocator()), batch.output, "follow of " + root)
                    .claimWith(batch.checkpoint));
            return batch.files.isEmpty()
                    ? List.of(position)
                    : List.of(ParquetScan.task(engine, spec.reading(batch.all, batch.files)), position);
        }

        @Override
        public void close() {
            ended = true;
            hold.close();
        }
    }
}
