package dev.reactorgpu.iceberg.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotRef;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * One subscription to the appends to a branch. Each gives the tables of its files, and then one without rows that carries its checkpoint.
 * The offset is the snapshot's sequence number, in a partition that is named by the table's UUID.
 */
public final class SnapshotFollower {
    private static final Duration SHORTEST_PAUSE = Duration.ofMillis(50);

    /** Each look is a request to the catalog, so they grow rarer while the table is quiet. */
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(1);

    private final Engine engine;
    private final IcebergTableSource source;
    private final Progress from;

    // One poll runs at a time, and each begins after the one before has completed.
    private @Nullable TableVersion first;
    private @Nullable Checkpoint last;
    private @Nullable Long reached;
    private Duration pause = SHORTEST_PAUSE;

    /** The rows up to a checkpoint. It reads the manifests when its turn comes. */
    private record Commit(Supplier<TableRows> rows, Checkpoint checkpoint) {}

    private SnapshotFollower(Engine engine, IcebergTableSource source, Progress from) {
        this.engine = engine;
        this.source = source;
        this.from = from;
    }

    public static Flux<GpuTable> flux(Engine engine, IcebergTableSource source, Progress from) {
        Flux<GpuTable> tables = Flux.deferContextual(subscriber -> {
            EndlessInput.announce(subscriber);
            SnapshotFollower follower = new SnapshotFollower(engine, source, from);
            return source.inspect(follower::poll)
                    .flatMapMany(follower::orPause)
                    .repeat()
                    .concatMap(follower::tablesOf);
        });
        return QueryExecution.handOut(
                Internals.claim(tables),
                Stages.Options.named("follow of " + source.table().name()));
    }

    private Flux<Commit> orPause(List<Commit> commits) {
        if (!commits.isEmpty()) {
            pause = SHORTEST_PAUSE;
            return Flux.fromIterable(commits);
        }
        Mono<Long> waiting = Mono.delay(pause, Threads.signals());
        pause = Collections.min(List.of(LONGEST_PAUSE, pause.multipliedBy(2)));
        return waiting.flatMapMany(unused -> Flux.empty());
    }

    private List<Commit> poll(TableVersion head) {
        engine.requireOpen();
        List<Commit> commits = new ArrayList<>();
        if (first == null) {
            begin(head, commits);
        } else if (!first.metadata().uuid().equals(head.metadata().uuid())) {
            throw refusal("it has been dropped and created again");
        }
        for (Snapshot snapshot : snapshotsAfter(head, requireNonNull(reached))) {
            if (!snapshot.operation().equals(DataOperations.APPEND)
                    && !snapshot.operation().equals(DataOperations.REPLACE)) {
                // The commits before it come first, and the next poll fails.
                if (commits.isEmpty()) {
                    throw refusal("snapshot " + snapshot.snapshotId() + " has the operation \"" + snapshot.operation()
                            + "\", and a follower can only give appended rows");
                }
                break;
            }
            commits.add(reach(snapshot.sequenceNumber(), () -> rows(head, snapshot, addedBy(snapshot, head))));
        }
        return commits;
    }

    private void begin(TableVersion head, List<Commit> commits) {
        if (!(source.choice() instanceof VersionChoice.Ref ref)
                || Optional.ofNullable(head.metadata().ref(ref.name()))
                        .filter(SnapshotRef::isTag)
                        .isPresent()) {
            throw refusal("only a branch can be followed, and not a snapshot, a tag or a time");
        } else if (head.metadata().formatVersion() == 1) {
            throw refusal("it has format version 1, whose snapshots have no sequence numbers");
        }
        first = head;
        last = Checkpoint.first(from);
        commits.add(new Commit(() -> rows(head, null, List.of()), last));
        reached = from.offsets().last().get(head.metadata().uuid());
        if (reached == null && !from.offsets().last().isEmpty()) {
            throw refusal("the position " + from.offsets().last() + " is that of another table or stream");
        } else if (reached == null) {
            // Steps that have seen the first rows before must get the very same ones again.
            Long seen = from.replayStops().stream()
                    .map(stop -> stop.last().get(head.metadata().uuid()))
                    .filter(Objects::nonNull)
                    .findFirst()
                    .orElse(null);
            Snapshot start = head.history().stream()
                    .filter(snapshot -> seen == null || snapshot.sequenceNumber() == seen)
                    .findFirst()
                    .orElse(null);
            if (start == null && seen != null && seen > 0) {
                throw refusal("the snapshot with sequence number " + seen + " has expired");
            }
            commits.add(reach(start == null ? 0 : start.sequenceNumber(), () -> rows(head, start, null)));
        }
    }

    private Commit reach(long sequenceNumber, Supplier<TableRows> rows) {
        reached = sequenceNumber;
        last = requireNonNull(last)
                .next(new Offsets(Map.of(requireNonNull(first).metadata().uuid(), sequenceNumber)));
        return new Commit(rows, last);
    }

    /** The oldest first. */
    private List<Snapshot> snapshotsAfter(TableVersion head, long sequenceNumber) {
        List<Snapshot> history = head.history();
        List<Snapshot> later = new ArrayList<>(history.stream()
                .takeWhile(snapshot -> snapshot.sequenceNumber() > sequenceNumber)
                .toList());
        boolean follows;
        if (later.size() < history.size()) {
            follows = history.get(later.size()).sequenceNumber() == sequenceNumber;
        } else if (later.isEmpty() || later.get(later.size() - 1).parentId() == null) {
            follows = sequenceNumber == 0;
        } else {
            follows = later.get(later.size() - 1).sequenceNumber() == sequenceNumber + 1;
        }
        if (!follows) {
            throw refusal("the snapshot with sequence number " + sequenceNumber + " has expired or was rolled back");
        }
        Collections.reverse(later);
        return later;
    }

    private static List<PlannedFile> addedBy(Snapshot snapshot, TableVersion head) {
        List<PlannedFile> files = new ArrayList<>();
        if (snapshot.operation().equals(DataOperations.APPEND)) {
            SnapshotChanges.builderFor(head.pinned())
                    .snapshot(snapshot)
                    .build()
                    .addedDataFiles()
                    .forEach(file -> files.add(new PlannedFile(file, List.of())));
        }
        return files;
    }

    /** All tables have the columns that the table had at the subscription. */
    private TableRows rows(TableVersion head, @Nullable Snapshot snapshot, @Nullable List<PlannedFile> files) {
        return new TableRows(head.at(snapshot, requireNonNull(first).schema()), source.columns(), List.of(), files);
    }

    private Flux<GpuTable> tablesOf(Commit commit) {
        return IcebergErrors.inspect("follow the table " + source.table().name(), commit.rows)
                .flatMapMany(rows -> {
                    Flux<GpuTable> position = position(new Schema(rows.fields()), commit.checkpoint);
                    return rows.files() != null && rows.files().isEmpty()
                            ? position
                            : Flux.concat(List.of(QueryExecution.run(rows.plan(), engine, unused -> {}), position));
                });
    }

    private Flux<GpuTable> position(Schema schema, Checkpoint checkpoint) {
        String name = "follow of " + source.table().name();
        HostTask<TableHandle> task =
                () -> Result.of(engine.adopt(HostTable.empty(schema, engine.hostAllocator()), schema, name)
                        .claimWith(checkpoint));
        return Internals.publish(Stages.source(engine, Stages.Options.named(name), () -> task));
    }

    private DatasetException refusal(String reason) {
        return new DatasetException("Cannot follow the table " + source.table().name() + ": " + reason + ".");
    }
}
