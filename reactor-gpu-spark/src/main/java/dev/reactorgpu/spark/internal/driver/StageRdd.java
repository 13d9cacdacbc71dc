package dev.reactorgpu.spark.internal.driver;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.block.BlockSource;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import dev.reactorgpu.spark.internal.task.TaskIo;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.Dependency;
import org.apache.spark.Partition;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.shuffle.ShuffleHandle;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** The tasks of one stage. Each reads any buckets of any earlier shuffles, and gives bytes with a bucket's number. */
final class StageRdd extends RDD<Tuple2<Integer, byte[]>> {
    private static final long serialVersionUID = 1L;

    private final transient List<TaskSpec> specs;
    private final Map<Integer, ShuffleHandle> shuffles = new HashMap<>();
    private final Map<Long, Broadcast<byte[][]>> copies;
    private final Body body;
    private final boolean mayDiffer;

    /** What a task does, on its own thread. */
    interface Body extends Serializable {
        Iterator<Tuple2<Integer, byte[]>> run(byte[] serialized, TaskIo io);
    }

    /** One task before it has its number: what the body gets, what it may read, and on which executors it would best run. */
    @SuppressWarnings("ArrayRecordComponent")
    record TaskSpec(byte[] serialized, List<InputLocation> locations, List<String> preferred) {}

    @SuppressWarnings("ArrayRecordComponent")
    private record TaskPartition(int index, byte[] serialized) implements Partition {
        @Override
        public int hashCode() {
            return index;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof TaskPartition own && own.index == index;
        }
    }

    /** Depends on the shuffles that some spec names. */
    static StageRdd of(
            SparkContext spark,
            List<TaskSpec> specs,
            Function<Integer, ShuffleDependency<?, ?, ?>> allShuffles,
            Function<Long, Broadcast<byte[][]>> allCopies,
            Body body,
            boolean mayDiffer) {
        Map<Integer, ShuffleDependency<?, ?, ?>> shuffles = new HashMap<>();
        Map<Long, Broadcast<byte[][]>> copies = new HashMap<>();
        for (TaskSpec spec : specs) {
            for (InputLocation location : spec.locations) {
                if (location instanceof InputLocation.Buckets wanted) {
                    shuffles.computeIfAbsent(wanted.stage(), allShuffles);
                } else if (location instanceof InputLocation.Copy copy) {
                    copies.computeIfAbsent(copy.number(), allCopies);
                }
            }
        }
        return new StageRdd(spark, specs, shuffles.values(), copies, body, mayDiffer);
    }

    private StageRdd(
            SparkContext spark,
            List<TaskSpec> specs,
            Collection<ShuffleDependency<?, ?, ?>> inputs,
            Map<Long, Broadcast<byte[][]>> copies,
            Body body,
            boolean mayDiffer) {
        super(
                spark,
                CollectionConverters.asScala(List.<Dependency<?>>copyOf(inputs)).toList(),
                ClassTag.apply(Tuple2.class));
        this.specs = specs;
        inputs.forEach(input -> shuffles.put(input.shuffleId(), input.shuffleHandle()));
        this.copies = copies;
        this.body = body;
        this.mayDiffer = mayDiffer;
    }

    @Override
    public Partition[] getPartitions() {
        return IntStream.range(0, specs.size())
                .mapToObj(i -> new TaskPartition(i, specs.get(i).serialized))
                .toArray(Partition[]::new);
    }

    @Override
    public scala.collection.immutable.Seq<String> getPreferredLocations(Partition partition) {
        return CollectionConverters.asScala(specs.get(partition.index()).preferred)
                .toList();
    }

    /** Spark then repeats all that was computed from a lost output, or fails, instead of mixing two attempts. */
    @Override
    public scala.Enumeration.Value getOutputDeterministicLevel() {
        return mayDiffer ? DeterministicLevel.INDETERMINATE() : super.getOutputDeterministicLevel();
    }

    @Override
    public scala.collection.Iterator<Tuple2<Integer, byte[]>> compute(Partition partition, TaskContext task) {
        return CollectionConverters.asScala(body.run(
                ((TaskPartition) partition).serialized, new TaskIo(task, location -> read(location, task), id())));
    }

    private BlockSource read(InputLocation location, TaskContext task) {
        if (location instanceof InputLocation.Copy copy) {
            return () -> Arrays.stream(requireNonNull(copies.get(copy.number())).value(), copy.from(), copy.to())
                    .map(Block::decode)
                    .iterator();
        } else if (location instanceof InputLocation.Buckets wanted) {
            return new BucketReader(wanted, requireNonNull(shuffles.get(wanted.stage())), task);
        }
        return BlockSource.of(((InputLocation.Inline) location).blocks());
    }
}
