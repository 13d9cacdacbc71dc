package dev.reactorgpu.io.internal.write;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.internal.flow.PassingTask;
import dev.reactorgpu.internal.flow.Position;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.commit.Staging;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;

/** One stream of tables on its way into staged files: the state that its stages share. */
public final class WriteJob<G extends EncodedRowGroup> {
    private final WriteSpec spec;
    private final OutputFormat<G> format;
    private final Scope scope;
    private final String namePrefix;
    private final boolean keepsSchema;
    private final WriteHeapBudget heap;
    private final Partitions partitions;
    private final Queue<OutputFile<G>> files = new ConcurrentLinkedQueue<>();
    private final WriteLifecycle lifecycle;
    private final Consumer<TableHandle> observer;
    private final @Nullable UnaryOperator<Flux<TableHandle>> rowsOfCommit;
    private volatile @Nullable Staging staging;
    private volatile @Nullable ExistingFile existing;
    private volatile @Nullable Engine engine;
    private volatile @Nullable WritePlan plan;
    private volatile @Nullable RowGroupEncoder<G> encoder;

    private WriteJob(
            WriteSpec spec,
            OutputFormat<G> format,
            Scope scope,
            String namePrefix,
            boolean keepsSchema,
            Consumer<TableHandle> observer) {
        this.observer = observer;
        rowsOfCommit = spec.target().rowsOfCommit();
        this.namePrefix = namePrefix;
        this.keepsSchema = keepsSchema;
        this.spec = spec;
        this.format = format;
        this.scope = scope;
        heap = new WriteHeapBudget(spec, Runtime.getRuntime().maxMemory());
        partitions = new Partitions(spec.keys(), heap);
        lifecycle = new WriteLifecycle(scope);
    }

    /** Where the stage that feeds a sink stands. */
    public static Position upstreamOf(Scope scope) {
        return new Position(scope, true, 3);
    }

    /** Tells the input of a write that commits once. */
    public static Context refuseEndless(String root, Context context) {
        return EndlessInput.refusing("write to " + root, "Use writeRolling, which commits as it goes.")
                .putInto(context);
    }

    /** Writes the tables, for one subscriber. The result is signalled after the scope has ended and staging is gone. */
    public static Mono<Committed> run(WriteSpec spec, Flux<TableHandle> tables, Scope scope, ReadSet reads) {
        PositionTracker positions = new PositionTracker(spec);
        WriteJob<?> job = new WriteJob<>(spec, spec.format(), scope, "", true, positions::accept);
        Flux<TableHandle> input = tables.contextWrite(context -> refuseEndless(spec.root(), reads.putInto(context)));
        return job.lifecycle.around(job.lifecycle
                .unlessEnded(() -> job.beginAlone(reads))
                .flatMap(write -> write.isRepeated()
                        // A cancel lets a flux of tables that exist already discard them.
                        ? job.after(input.take(0, false), () -> Committed.REPEATED)
                        : job.after(input, () -> write.commit(List.of(job.staged()), positions.takeUpdate()))));
    }

    /**
     * Only stages the tables, as one of the tasks of a write that is committed elsewhere. A task may be attempted any number of times.
     *
     * @param keepsSchema whether tables without rows make a file, if the dataset would otherwise have none
     */
    public static Mono<StagedFiles> stage(
            WriteHandle handle, int task, boolean keepsSchema, Flux<TableHandle> tables, Scope scope) {
        WriteSpec spec = handle.spec();
        WriteJob<?> job = new WriteJob<>(spec, spec.format(), scope, number(task) + "-", keepsSchema, table -> {});
        return job.stage(handle, tables);
    }

    /**
     * Only stages the tables, for one of a rolling write's commits.
     *
     * @param observer borrows each table, in order and on a thread that may block
     */
    static Mono<StagedFiles> stageSegment(
            WriteHandle handle, String name, Flux<TableHandle> tables, Scope scope, Consumer<TableHandle> observer) {
        WriteSpec spec = handle.spec();
        return new WriteJob<>(spec, spec.format(), scope, name + "-", false, observer).stage(handle, tables);
    }

    private Mono<StagedFiles> stage(WriteHandle handle, Flux<TableHandle> tables) {
        return lifecycle.around(
                lifecycle.unlessEnded(() -> beginAsTask(handle)).flatMap(unused -> after(tables, this::staged)));
    }

    private <T> Mono<T> after(Flux<TableHandle> tables, Supplier<@Nullable T> finish) {
        return stages(tables).then(lifecycle.unlessEnded(finish));
    }

    private Flux<Resource> stages(Flux<TableHandle> tables) {
        String name = "write to " + spec.root();
        Flux<PartitionSplitter.BucketBatches> batches = Stages.apply(
                rowsOfCommit == null
                        ? tables
                        : rowsOfCommit.apply(Stages.apply(tables, Stages.Options.named(name), () -> this::observe)),
                Stages.Options.named(name),
                () -> new PartitionSplitter(this));
        Flux<EncodedRowGroups<G>> groups =
                Stages.apply(batches, Stages.Options.named(name), () -> new RowGroupBuffer<>(this));
        return Stages.apply(
                        groups, new Stages.Options(name, spec.threads(), false), () -> new RollingFileWriter<>(this))
                .contextWrite(Position.terminal(scope)::putInto);
    }

    private List<Task<TableHandle>> observe(TableHandle table) {
        try (table) {
            observer.accept(table);
            return List.of(new PassingTask<>(table.claimWith(null)));
        }
    }

    private DatasetWrite beginAlone(ReadSet reads) {
        DatasetWrite write = lifecycle.closeAtEnd(spec.begin(reads, lifecycle::hasEnded));
        join(write.handle());
        abandonFilesAtEnd();
        return write;
    }

    private Staging beginAsTask(WriteHandle handle) {
        join(handle);
        staging().requireVisible();
        lifecycle.<Resource>closeAtEnd(staging()::discardIfEnded);
        abandonFilesAtEnd();
        return staging();
    }

    private void join(WriteHandle handle) {
        staging = spec.target().staging(spec, handle.writer());
        existing = handle.existing();
    }

    private void abandonFilesAtEnd() {
        lifecycle.<Resource>closeAtEnd(() -> files.forEach(OutputFile::abandon));
    }

    /** Looks at each table before it is grouped. The first one settles the schema. */
    void checkTable(TableHandle table) {
        if (rowsOfCommit == null) {
            observer.accept(table);
        }
        if (plan != null) {
            plan.requireSameSchema(table.schema());
            if (table.engine() != engine) {
                throw new GpuException("The write to " + spec.root() + " got tables from two different contexts.");
            }
            return;
        }
        ExistingFile first = existing;
        lifecycle.hold(table.engine());
        engine = table.engine();
        WritePlan settled = new WritePlan(table.schema(), spec.keys(), first == null ? data -> data : first::adapt);
        encoder = format.newEncoder(table.engine(), spec, settled);
        plan = settled;
        if (first != null && spec.mode() == WriteSpec.Mode.APPEND) {
            // The commit checks again, but a conflict should not wait for all the data.
            first.requireAppendable(spec, plan);
        }
    }

    WriteSpec spec() {
        return spec;
    }

    WriteHeapBudget heap() {
        return heap;
    }

    Partitions partitions() {
        return partitions;
    }

    Staging staging() {
        return requireNonNull(staging);
    }

    private static String number(int value) {
        return String.format(Locale.ROOT, "%05d", value);
    }

    Engine engine() {
        return requireNonNull(engine);
    }

    WritePlan plan() {
        return requireNonNull(plan);
    }

    RowGroupEncoder<G> encoder() {
        return requireNonNull(encoder);
    }

    /** Whether a write without rows would otherwise leave a dataset that has no schema. */
    boolean needsFileForSchema() {
        return keepsSchema && plan != null && existing == null;
    }

    OutputFile<G> newFile(Partition partition, int index) {
        OutputFile<G> file = new OutputFile<>(this, partition, namePrefix + number(index));
        files.add(file);
        return file;
    }

    private StagedFiles staged() {
        return new StagedFiles(
                plan == null ? null : plan.input,
                plan == null ? null : plan.stored,
                files.stream().map(OutputFile::describe).toList());
    }
}
