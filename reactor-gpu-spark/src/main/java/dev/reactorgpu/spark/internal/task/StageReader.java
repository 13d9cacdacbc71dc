package dev.reactorgpu.spark.internal.task;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Failures;
import dev.reactorgpu.internal.flow.HostTask;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.OperatorStats;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.operator.Pipelines;
import dev.reactorgpu.ops.internal.operator.QueryContext;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.block.BlockReader;
import dev.reactorgpu.spark.internal.block.BlockSource;
import dev.reactorgpu.spark.internal.stage.StageInput;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Makes the tables of one of a task's inputs. */
final class StageReader {
    private static final TermBuilder T = new TermBuilder("an exchange");

    /** The blocks of so many keep all I/O threads busy. */
    private static final int TABLES_AHEAD = 4;

    private final StageInput input;
    private final RowType columns;
    private final BlockSource source;
    private final Scheduler taskThread;
    private final OperatorContext context;

    private StageReader(
            StageInput input, RowType columns, BlockSource source, Scheduler taskThread, QueryContext query) {
        this.input = input;
        this.columns = columns;
        this.source = source;
        this.taskThread = taskThread;
        context = new OperatorContext(query, input.origin(), new OperatorStats());
    }

    static Flux<TableHandle> read(
            StageInput input, RowType columns, BlockSource source, Scheduler taskThread, Engine engine) {
        return QueryExecution.produce(
                engine,
                input.origin(),
                columns,
                query -> Pipelines.of(new StageReader(input, columns, source, taskThread, query).tables()));
    }

    private Flux<PartitionedTable> tables() {
        if (input.selection() instanceof StageInput.Range range) {
            return Mono.fromSupplier(() -> Failures.guarded(context.name(), () -> all().toList()))
                    .subscribeOn(taskThread)
                    .filter(blocks -> !blocks.isEmpty())
                    .flatMap(blocks -> overlapping(blocks, range))
                    .flatMapMany(this::tables)
                    .transform(tables -> context.map(
                            tables,
                            MemoryEstimate.timesInput(1).plusPerRow(8),
                            (step, rows, partition) -> step.emit(within(rows, range), null)));
        }
        return tables(
                input.selection() instanceof StageInput.Limits
                        ? () -> all().map(StageReader::limits).iterator()
                        : source);
    }

    private Stream<Block> all() {
        return StreamSupport.stream(source.spliterator(), false);
    }

    private static Block limits(Block block) {
        return requireNonNull(block.limits());
    }

    private Flux<PartitionedTable> tables(Iterable<Block> blocks) {
        Engine engine = context.query().engine();
        return context.inOrder(
                BlockReader.groups(blocks, engine).subscribeOn(taskThread),
                (int) Math.min(TABLES_AHEAD, engine.batchesAhead()),
                group -> List.of((HostTask<PartitionedTable>) () -> joined(BlockReader.read(
                        group, source, input.schema(), engine, handle -> context.adopt(handle, columns)))));
    }

    /** Joining them on the device spares the host a copy. */
    private Result<PartitionedTable> joined(List<PartitionedTable> parts) {
        return parts.size() == 1
                ? Result.of(parts.get(0))
                : Result.then(context.task(
                        parts, PartitionedTable.bytes(parts), step -> Result.of(step.keep(step.open(parts), null))));
    }

    /** The device compares the keys, because it has sorted them. */
    private Mono<List<Block>> overlapping(List<Block> blocks, StageInput.Range range) {
        List<Block> limits = blocks.stream().map(StageReader::limits).toList();
        long bytes = limits.stream().mapToLong(Block::bytes).sum();
        return Stages.source(
                        context.query().engine(),
                        Stages.Options.named(context.name()),
                        () -> context.task(List.of(), 2 * bytes, step -> {
                            int[] ranges = step.kernels()
                                    .search(
                                            keys(step, range.cuts(), range).typed(),
                                            keys(step, limits, range).batch(),
                                            range.order().orders(),
                                            true);
                            return Result.of(new BlockReader.Group(IntStream.range(0, blocks.size())
                                    .filter(i -> ranges[2 * i] <= range.index() && range.index() <= ranges[2 * i + 1])
                                    .mapToObj(blocks::get)
                                    .toList()));
                        }))
                .single()
                .map(BlockReader.Group::blocks);
    }

    private Columns within(Columns rows, StageInput.Range range) {
        if (rows.rows() == 0) {
            return rows;
        }
        KernelContext step = rows.step();
        Columns ranges = step.own(
                step.kernels()
                        .bounds(
                                keys(step, range.cuts(), range).typed(),
                                rows.select(range.order().keys()).batch(),
                                range.order().orders(),
                                true),
                Columns.ROW_NUMBERS);
        Term own = T.equal(Columns.ROW_NUMBER, new Term.Literal((long) range.index(), ValueType.INT32));
        return rows.filter(ranges.compute(Columns.MASK, own));
    }

    private Columns keys(KernelContext step, List<Block> blocks, StageInput.Range range) {
        RowType keys = columns.select(range.order().keys());
        try (HostTable host =
                BlockReader.join(blocks, keys.schema(), context.query().engine().hostAllocator())) {
            return step.own(step.backend().upload(host, keys.schema()), keys);
        }
    }
}
