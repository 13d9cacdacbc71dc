package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.flow.Position;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.io.internal.write.StagedFiles;
import dev.reactorgpu.io.internal.write.WriteHandle;
import dev.reactorgpu.io.internal.write.WriteJob;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.plan.PlanNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.block.BlockStore;
import dev.reactorgpu.spark.internal.stage.CachedPart;
import dev.reactorgpu.spark.internal.stage.Output;
import dev.reactorgpu.spark.internal.stage.StageInput;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import dev.reactorgpu.spark.internal.stage.TaskReport;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.SparkEnv;
import org.apache.spark.scheduler.ExecutorCacheTaskLocation;
import org.apache.spark.storage.BlockManagerId;
import reactor.core.publisher.Flux;

/** One attempt of a task, on its own thread. */
public final class TaskRun {
    private final TaskIo io;
    private final GpuContext gpu;
    private final Engine engine;
    private final BlockStore store;
    private final TaskLoop loop;

    public TaskRun(ContextSettings settings, TaskIo io) {
        this.io = io;
        gpu = ExecutorContext.of(settings, io.task());
        engine = Internals.engine(gpu);
        store = new ExecutorBlocks(io.owner(), io.task());
        loop = new TaskLoop(io.task());
    }

    /** What a cache's part holds, and where. */
    public record Loaded(TaskReport.Executor executor, TableStatistics statistics) {}

    private Flux<GpuTable> tables(TaskPlan plan) {
        Flux<GpuTable> planned = QueryExecution.runPhysical(plan.plan(), this::connect, engine);
        return plan.last() == null ? planned : planned.transform(plan.last());
    }

    private PlanNode connect(PlanNode node) {
        if (node instanceof ScanNode scan && scan.table() instanceof StageInput input) {
            return scan.withTable(input.reading(StageReader.read(
                    input, scan.columns(), io.inputs().apply(input.location()), loop.scheduler(), engine)));
        }
        return node instanceof ScanNode scan && scan.table() instanceof CachedPart part
                ? scan.withTable(open(part))
                : node;
    }

    private TableSnapshot open(CachedPart part) {
        return ExecutorCaches.open(part, () -> tables(part.plan()), engine, loop);
    }

    private TaskReport.Executor executor() {
        BlockManagerId self = SparkEnv.get().blockManager().blockManagerId();
        return new TaskReport.Executor(
                new ExecutorCacheTaskLocation(self.host(), self.executorId()).toString(),
                gpu.backend(),
                engine.semaphore().limit());
    }

    /** Gives the rows as blocks with their buckets, and reports when the last has been taken. */
    public Iterator<Map.Entry<Integer, Block>> route(TaskPlan plan, Output output, Consumer<TaskReport> reports) {
        Flux<Router.Piece> pieces = new Router(output.routing(), QueryExecution.open(engine, loop.scope()))
                .route(tables(plan), plan.last() == null ? plan.plan().output() : null);
        Flux<BlockWriter.Written> written = Stages.apply(
                        pieces, Stages.Options.named("Writing an exchange"), () -> new BlockWriter(store, output))
                .contextWrite(Position.terminal(loop.scope())::putInto);
        return new ShuffleOutput(loop.drain(written), output, io.task().partitionId(), executor(), reports);
    }

    /** Writes the rows to files that only the driver can publish. */
    public StagedFiles stage(TaskPlan plan, WriteHandle handle, boolean keepsSchema) {
        return loop.await(WriteJob.stage(
                handle, io.task().partitionId(), keepsSchema, Internals.claim(tables(plan)), loop.scope()));
    }

    /** Leaves the part in this executor. */
    public Loaded load(CachedPart part) {
        return new Loaded(executor(), open(part).statistics());
    }
}
