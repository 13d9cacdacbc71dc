package dev.reactorgpu.spark.internal.driver;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.block.BlockSource;
import dev.reactorgpu.spark.internal.ship.TaskSerialization;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import dev.reactorgpu.spark.internal.task.ExecutorBlocks;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.FetchFailedException;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.storage.BlockManagerId;
import scala.Product2;
import scala.jdk.javaapi.CollectionConverters;

/** The blocks of some buckets. Where their order matters, it fetches one bucket at a time. */
record BucketReader(InputLocation.Buckets wanted, ShuffleHandle shuffle, TaskContext task) implements BlockSource {
    @Override
    public void read(byte[] address, List<ByteBuffer> targets) {
        ExecutorBlocks.Address block = TaskSerialization.unpack(address, ExecutorBlocks.Address.class);
        try {
            ExecutorBlocks.read(block, targets);
        } catch (IOException e) {
            String message = "The shuffle's block " + block.name() + " cannot be read from " + block.executor() + ": "
                    + e.getMessage();
            // When this task has failed, Spark repeats the one that wrote the block.
            task.setFetchFailed(new FetchFailedException(
                    locationOfOutput(block),
                    shuffle.shuffleId(),
                    block.attempt(),
                    block.task(),
                    wanted.from(),
                    message,
                    e));
            throw new GpuException(message, e);
        }
    }

    /** Spark forgets an output only if it is named by where Spark has it, which may be a shuffle service or an executor that took it over. */
    private BlockManagerId locationOfOutput(ExecutorBlocks.Address block) {
        var outputs = SparkEnv.get()
                .mapOutputTracker()
                .getMapSizesByExecutorId(
                        shuffle.shuffleId(), block.task(), block.task() + 1, wanted.from(), wanted.to());
        return outputs.hasNext() ? outputs.next()._1() : block.executor();
    }

    @SuppressWarnings("deprecation") // Spark 4.0 has no other way to the manager.
    private Iterator<Product2<Integer, byte[]>> fetch(int from, int to) {
        return CollectionConverters.asJava(SparkEnv.get()
                .shuffleManager()
                .<Integer, byte[]>getReader(
                        shuffle, from, to, task, task.taskMetrics().createTempShuffleReadMetrics())
                .read());
    }

    @Override
    public Iterator<Block> iterator() {
        return new Iterator<>() {
            private Iterator<Product2<Integer, byte[]>> current = Collections.emptyIterator();
            private int nextBucket = wanted.from();
            private int previous = -1;

            @Override
            public boolean hasNext() {
                while (!current.hasNext() && nextBucket < wanted.to()) {
                    int from = nextBucket;
                    nextBucket = wanted.ordered() ? from + 1 : wanted.to();
                    current = fetch(from, nextBucket);
                    previous = -1;
                }
                return current.hasNext();
            }

            @Override
            public Block next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                Block block = Block.decode(current.next()._2());
                // Spark's own shuffle keeps the order of one task's records for one bucket, but does not promise to.
                if (wanted.ordered() && block.number() <= previous) {
                    throw new GpuException(
                            "The shuffle changed the order of a task's output. Use Spark's own spark.shuffle.manager.");
                }
                previous = block.number();
                return block;
            }
        };
    }
}
