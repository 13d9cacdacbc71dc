package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.flow.Position;
import dev.reactorgpu.io.internal.write.StagedFiles;
import dev.reactorgpu.io.internal.write.Ticket;
import dev.reactorgpu.io.internal.write.WriteJob;
import dev.reactorgpu.ops.internal.bind.Draft;
import dev.reactorgpu.ops.internal.run.Execution;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.block.BlockReader;
import dev.reactorgpu.spark.internal.stage.Intake;
import dev.reactorgpu.spark.internal.stage.Routing;
import dev.reactorgpu.spark.internal.stage.TaskPlan;
import dev.reactorgpu.spark.internal.stage.TaskReport;
import java.util.Iterator;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import reactor.core.publisher.Flux;

/** One attempt of a task, on its own thread. */
public final class TaskRun {
    private final TaskContext task;
    private final GpuContext gpu;
    private final TaskLoop loop;
    private final Flux<GpuTable> tables;

    /** {@code blocks} reads an input, on the task's thread. */
    public TaskRun(
            TaskPlan plan, ContextSettings settings, Function<Intake, Iterator<Block>> blocks, TaskContext task) {
        this.task = task;
        gpu = ExecutorContext.of(settings, task);
        loop = new TaskLoop(task);
        Stream<Draft> inputs = plan.inputs().stream()
                .map(input -> new Draft(new Draft.Tables(
                        BlockReader.joined(() -> blocks.apply(input.intake()), input.schema(), Internals.engine(gpu))
                                .subscribeOn(loop.scheduler()),
                        input.schema())));
        Flux<GpuTable> planned = Execution.run(new Draft(inputs, binder -> plan.plan()), gpu, profile -> {});
        tables = plan.last() == null ? planned : planned.transform(plan.last());
    }

    /** Gives the rows as blocks with their buckets, and reports when the last has been taken. */
    public Iterator<Map.Entry<Integer, Block>> route(Routing routing, Consumer<TaskReport> reports) {
        Flux<Router.Arranged> arranged = Router.arrange(
                        tables, routing, Execution.open(Internals.engine(gpu), loop.scope()))
                .contextWrite(Position.terminal(loop.scope())::putInto);
        return loop.own(new Outflow(loop.drain(arranged), routing, task.partitionId(), gpu, reports));
    }

    /** Writes the rows to files that only the driver can publish. */
    public StagedFiles stage(Ticket ticket, boolean keepsSchema) {
        return loop.drain(
                        WriteJob.stage(ticket, task.partitionId(), keepsSchema, Internals.claim(tables), loop.scope()))
                .next();
    }
}
