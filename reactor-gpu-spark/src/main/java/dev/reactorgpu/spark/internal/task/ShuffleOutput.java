package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.stage.Output;
import dev.reactorgpu.spark.internal.stage.TaskReport;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Queue;
import java.util.function.Consumer;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** A task's output as the records of Spark's shuffle: blocks with their buckets. For the task's thread. */
final class ShuffleOutput implements Iterator<Map.Entry<Integer, Block>> {
    private final Iterator<BlockWriter.Written> pieces;
    private final Output output;
    private final int task;
    private final TaskReport.Executor executor;
    private final Consumer<TaskReport> reports;
    private final Queue<Map.Entry<Integer, Block>> ready = new ArrayDeque<>();
    private final Map<Integer, Long> bytes = new HashMap<>();
    private @Nullable Map<Integer, List<Block>> reported = new HashMap<>();
    private @Nullable Schema schema;
    private int count;
    private long rows;
    private long totalBytes;
    private boolean ended;

    /** @param reports is told when the last block has been taken */
    ShuffleOutput(
            Iterator<BlockWriter.Written> pieces,
            Output output,
            int task,
            TaskReport.Executor executor,
            Consumer<TaskReport> reports) {
        this.pieces = pieces;
        this.output = output;
        this.task = task;
        this.executor = executor;
        this.reports = reports;
    }

    @Override
    public boolean hasNext() {
        while (ready.isEmpty() && !ended) {
            if (pieces.hasNext()) {
                add(pieces.next());
            } else {
                ended = true;
                reports.accept(new TaskReport(task, executor, schema, rows, count, bytes, reported));
            }
        }
        return !ready.isEmpty();
    }

    private void add(BlockWriter.Written piece) {
        schema = piece.schema();
        for (int i = 0; i < piece.blocks().size(); i++) {
            Block block = piece.blocks()
                    .get(i)
                    .numbered(
                            count++, piece.continued() || i + 1 < piece.blocks().size());
            int bucket = output.routing().bucket(task, piece.spans().get(i).bucket(), totalBytes);
            bytes.merge(bucket, block.bytes(), Long::sum);
            totalBytes += block.bytes();
            rows += block.rows();
            ready.add(Map.entry(bucket, block));
            if (block.stored() || totalBytes > output.reportBytes()) {
                reported = null;
            } else if (reported != null) {
                reported.computeIfAbsent(bucket, unused -> new ArrayList<>()).add(block);
            }
        }
    }

    @Override
    public Map.Entry<Integer, Block> next() {
        if (!hasNext()) {
            throw new NoSuchElementException();
        }
        return ready.remove();
    }
}
