package dev.reactorgpu.io.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Position;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.commit.Snapshot;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One subscription to a sink: the state that its stages share, and its course from staging to commit. */
public final class WriteJob {
    private final WriteSpec spec;
    private final Scope scope;
    private final Partitions partitions;
    private final Queue<OutputFile> files = new ConcurrentLinkedQueue<>();
    private final Owned resources = new Owned();
    private volatile boolean ended;
    private volatile @Nullable Transaction transaction;
    private volatile @Nullable ExistingData existing;
    private volatile @Nullable Engine engine;
    private volatile @Nullable WritePlan plan;

    /** A published file. */
    public record Written(String path, List<@Nullable String> keyValues, long rows, long bytes) {}

    private WriteJob(WriteSpec spec, Scope scope) {
        this.spec = spec;
        this.scope = scope;
        partitions = new Partitions(spec.keys());
    }

    /** Where the stage that feeds a sink stands. */
    public static Position upstreamOf(Scope scope) {
        return new Position(scope, true, 3);
    }

    /** Writes the tables, for one subscriber. The result is signalled after the scope has ended and staging is gone. */
    public static Mono<List<Written>> run(WriteSpec spec, Flux<TableHandle> tables, Scope scope) {
        WriteJob job = new WriteJob(spec, scope);
        return Mono.usingWhen(
                Mono.just(job),
                unused -> blocking(job::begin).thenMany(job.stages(tables)).then(blocking(job::commit)),
                unused -> Mono.fromFuture(job.end(), true));
    }

    /** A cancel does not interrupt the work, because that would close its files halfway. */
    private static <T> Mono<T> blocking(Supplier<T> work) {
        return Mono.fromFuture(() -> CompletableFuture.supplyAsync(work, Threads.signals()::schedule), true)
                .onErrorMap(Exceptions::isFatal, error -> new GpuException("A write failed: " + error, error));
    }

    private Flux<Resource> stages(Flux<TableHandle> tables) {
        String name = "write to " + spec.root();
        Flux<Grouper.Shards> shards = Stages.apply(tables, Stages.Options.named(name), () -> new Grouper(this));
        Flux<EncodedGroups> groups = Stages.apply(shards, Stages.Options.named(name), () -> new Gatherer(this));
        return Stages.apply(groups, new Stages.Options(name, threads(), false), () -> new Placer(this))
                .contextWrite(Position.terminal(scope)::putInto);
    }

    private int threads() {
        return Math.min(spec.maxOpenFiles(), Stages.WINDOW);
    }

    private synchronized boolean begin() {
        if (!ended) {
            Storage storage = spec.storages().apply(spec.root());
            transaction = resources.add(new Transaction(storage, spec.root(), threads(), () -> ended));
            transaction.recover();
            existing = new ExistingData(
                    spec, storage, Snapshot.list(storage, spec.root(), spec.root(), folder -> true, file -> true));
            existing.requireAllowed();
        }
        return !ended;
    }

    /** Looks at each table before it is grouped. The first one settles the schema. */
    synchronized void meet(TableHandle table) {
        if (plan != null) {
            plan.requireSameSchema(table.schema());
            if (table.engine() != engine) {
                throw new GpuException("The write to " + spec.root() + " got tables from two different contexts.");
            }
            return;
        }
        ExistingData data = requireNonNull(existing);
        resources.add(table.engine().hold());
        engine = table.engine();
        plan = new WritePlan(table.schema(), spec.keys(), data::adapt);
        if (spec.mode() == WriteSpec.Mode.APPEND) {
            // The commit checks again, but a conflict should not wait for all the data.
            data.replacedBy(plan, List.of());
        }
    }

    WriteSpec spec() {
        return spec;
    }

    Partitions partitions() {
        return partitions;
    }

    Transaction transaction() {
        return requireNonNull(transaction);
    }

    Engine engine() {
        return requireNonNull(engine);
    }

    WritePlan plan() {
        return requireNonNull(plan);
    }

    /** Whether a write without rows would otherwise leave a dataset that has no schema. */
    boolean needsFileForSchema() {
        return plan != null && !requireNonNull(existing).isKept();
    }

    OutputFile newFile(Partition partition, int number) {
        OutputFile file = new OutputFile(this, partition, number);
        files.add(file);
        return file;
    }

    private synchronized List<Written> commit() {
        if (ended) {
            return List.of();
        }
        Storage storage = requireNonNull(existing).storage();
        List<Partition> written = files.stream()
                .filter(file -> file.describe().rows() > 0)
                .map(OutputFile::partition)
                .toList();
        transaction()
                .commit(
                        files.stream().map(OutputFile::pending).toList(),
                        now -> new ExistingData(spec, storage, now).replacedBy(plan, written));
        return files.stream()
                .map(OutputFile::describe)
                .sorted(Comparator.comparing(Written::path))
                .toList();
    }

    private CompletableFuture<Void> end() {
        ended = true;
        return scope.end().whenCompleteAsync((swept, failure) -> release(), Threads.signals()::schedule);
    }

    private synchronized void release() {
        files.forEach(OutputFile::abandon);
        resources.close();
    }
}
