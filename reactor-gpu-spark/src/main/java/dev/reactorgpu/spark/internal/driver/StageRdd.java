package dev.reactorgpu.spark.internal.driver;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.stage.Intake;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** The tasks of one stage. Each reads any buckets of any earlier shuffles, and gives bytes with a bucket's number. */
final class StageRdd extends RDD<Tuple2<Integer, byte[]>> {
    private static final long serialVersionUID = 1L;

    private final transient Share[] shares;
    private final Map<Integer, RDD<Tuple2<Integer, byte[]>>> shuffles;
    private final Map<Integer, Broadcast<byte[][]>> copies;
    private final Body body;
    private final boolean mayDiffer;

    /** What a task does, on its own thread. */
    interface Body extends Serializable {
        Iterator<Tuple2<Integer, byte[]>> run(
                byte[] parcel, Function<Intake, Iterator<Block>> blocks, TaskContext task);
    }

    /** One task before it has its number: what the body gets, and what it may read. */
    record Order(byte[] parcel, List<Intake> intakes) {}

    /** Spark's names for the buckets, by stage and then by number, travel with the task. */
    private record Share(int index, byte[] parcel, Map<Integer, Map<Integer, Partition>> buckets) implements Partition {
        @Override
        public int hashCode() {
            return index;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Share share && share.index == index;
        }
    }

    /** Depends on those of the shuffles that some order names, even with no bucket. */
    static StageRdd of(
            SparkContext spark,
            List<Order> orders,
            Map<Integer, RDD<Tuple2<Integer, byte[]>>> allShuffles,
            List<Broadcast<byte[][]>> allCopies,
            Body body,
            boolean mayDiffer) {
        Map<Integer, RDD<Tuple2<Integer, byte[]>>> shuffles = new HashMap<>();
        Map<Integer, Broadcast<byte[][]>> copies = new HashMap<>();
        Share[] shares = new Share[orders.size()];
        for (int i = 0; i < shares.length; i++) {
            shares[i] = new Share(i, orders.get(i).parcel, new HashMap<>());
            for (Intake intake : orders.get(i).intakes) {
                if (intake instanceof Intake.Buckets wanted) {
                    RDD<Tuple2<Integer, byte[]>> shuffle = shuffles.computeIfAbsent(wanted.stage(), allShuffles::get);
                    Map<Integer, Partition> buckets =
                            shares[i].buckets.computeIfAbsent(wanted.stage(), stage -> new HashMap<>());
                    IntStream.range(wanted.from(), wanted.to())
                            .forEach(bucket -> buckets.put(bucket, shuffle.partitions()[bucket]));
                } else if (intake instanceof Intake.Copy copy) {
                    copies.put(copy.number(), allCopies.get(copy.number()));
                }
            }
        }
        return new StageRdd(spark, shares, shuffles, copies, body, mayDiffer);
    }

    private StageRdd(
            SparkContext spark,
            Share[] shares,
            Map<Integer, RDD<Tuple2<Integer, byte[]>>> shuffles,
            Map<Integer, Broadcast<byte[][]>> copies,
            Body body,
            boolean mayDiffer) {
        super(
                spark,
                CollectionConverters.asScala(shuffles.values().stream()
                                .<Dependency<?>>map(AnyBuckets::new)
                                .toList())
                        .toList(),
                ClassTag.apply(Tuple2.class));
        this.shares = shares;
        this.shuffles = shuffles;
        this.copies = copies;
        this.body = body;
        this.mayDiffer = mayDiffer;
    }

    /** Spark asks for a task's parents only to place it, and a shuffle's buckets lie on all executors. */
    private static final class AnyBuckets extends NarrowDependency<Tuple2<Integer, byte[]>> {
        private static final long serialVersionUID = 1L;

        AnyBuckets(RDD<Tuple2<Integer, byte[]>> shuffle) {
            super(shuffle);
        }

        @Override
        public scala.collection.immutable.Seq<Object> getParents(int task) {
            return CollectionConverters.asScala(List.of()).toList();
        }
    }

    @Override
    public Partition[] getPartitions() {
        return shares.clone();
    }

    /** Spark then repeats all that was computed from a lost output, or fails, instead of mixing two attempts. */
    @Override
    public scala.Enumeration.Value getOutputDeterministicLevel() {
        return mayDiffer ? DeterministicLevel.INDETERMINATE() : super.getOutputDeterministicLevel();
    }

    @Override
    public scala.collection.Iterator<Tuple2<Integer, byte[]>> compute(Partition partition, TaskContext task) {
        Share share = (Share) partition;
        return CollectionConverters.asScala(body.run(share.parcel, intake -> read(intake, share, task), task));
    }

    private Iterator<Block> read(Intake intake, Share share, TaskContext task) {
        if (intake instanceof Intake.Copy copy) {
            return Arrays.stream(requireNonNull(copies.get(copy.number())).value(), copy.from(), copy.to())
                    .map(Block::new)
                    .iterator();
        } else if (intake instanceof Intake.Buckets wanted) {
            RDD<Tuple2<Integer, byte[]>> shuffle = requireNonNull(shuffles.get(wanted.stage()));
            Map<Integer, Partition> buckets = requireNonNull(share.buckets.get(wanted.stage()));
            return new BucketReader(
                    wanted, bucket -> CollectionConverters.asJava(shuffle.iterator(buckets.get(bucket), task)));
        }
        return Collections.emptyIterator();
    }
}
