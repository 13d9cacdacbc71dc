package dev.reactorgpu.spark.internal.driver;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.ship.TaskSerialization;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.JavaFutureActionWrapper;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.reflect.ClassTag;

/** One run's jobs, shuffles and broadcasts. Its jobs may run side by side, and the first to fail stops the others. Thread-safe. */
final class Jobs implements Resource {
    private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);

    private final JavaSparkContext spark;
    private final Map<Integer, Shuffle> shuffles = new ConcurrentHashMap<>();
    private final Map<Long, Broadcast<?>> broadcasts = new ConcurrentHashMap<>();
    private final List<Jobs> borrowed = new CopyOnWriteArrayList<>();
    private final Set<JavaFutureAction<?>> running = ConcurrentHashMap.newKeySet();
    private final AtomicReference<@Nullable RuntimeException> failure = new AtomicReference<>();
    private volatile boolean cancelled;

    private record Shuffle(StageRdd tasks, ShuffleDependency<?, ?, ?> dependency) {}

    Jobs(JavaSparkContext spark) {
        this.spark = spark;
    }

    /** Lets its tasks read what another run has left, which must outlast this one. */
    void borrow(Jobs other) {
        borrowed.add(other);
    }

    private <T> Stream<T> find(Function<Jobs, @Nullable T> own) {
        return Stream.concat(
                Stream.ofNullable(own.apply(this)), borrowed.stream().flatMap(other -> other.find(own)));
    }

    @SuppressWarnings("unchecked") // Only copy() gives its number out.
    private StageRdd rdd(List<StageRdd.TaskSpec> specs, StageRdd.Body body, boolean mayDiffer) {
        requireRunning();
        return StageRdd.of(
                spark.sc(),
                specs,
                stage -> find(jobs -> jobs.shuffles.get(stage)).findFirst().orElseThrow().dependency,
                copy -> (Broadcast<byte[][]>)
                        find(jobs -> jobs.broadcasts.get(copy)).findFirst().orElseThrow(),
                body,
                mayDiffer);
    }

    /** Runs the tasks into a shuffle, and returns the number by which later specs name it. */
    int shuffle(List<StageRdd.TaskSpec> specs, StageRdd.Body body, int buckets, boolean mayDiffer) {
        StageRdd tasks = rdd(specs, body, mayDiffer);
        // A small Integer is its own hash.
        RDD<?> reader = new ShuffledRDD<Integer, byte[], byte[]>(
                        tasks,
                        new HashPartitioner(buckets),
                        ClassTag.apply(Integer.class),
                        ClassTag.apply(byte[].class),
                        ClassTag.apply(byte[].class))
                .setSerializer(new BlockSerializer());
        ShuffleDependency<?, ?, ?> dependency =
                (ShuffleDependency<?, ?, ?>) reader.dependencies().head();
        shuffles.put(dependency.shuffleId(), new Shuffle(tasks, dependency));
        await(new JavaFutureActionWrapper<>(spark.sc().submitMapStage(dependency), statistics -> statistics));
        return dependency.shuffleId();
    }

    /** Brings blocks to the driver, through one task. */
    List<Block> fetch(List<InputLocation> locations) {
        StageRdd.TaskSpec spec = new StageRdd.TaskSpec(
                TaskSerialization.pack(locations.toArray(InputLocation[]::new)), locations, List.of());
        return collect(List.of(spec), TaskBodies.fetching()).stream()
                .map(Block::decode)
                .toList();
    }

    /** Gives what the tasks give, from exactly one attempt of each. */
    List<byte[]> collect(List<StageRdd.TaskSpec> specs, StageRdd.Body body) {
        return await(JavaPairRDD.fromJavaRDD(rdd(specs, body, false).toJavaRDD())
                .values()
                .collectAsync());
    }

    private <T> T await(JavaFutureAction<T> job) {
        running.add(job);
        try {
            if (cancelled || failure.get() != null) {
                job.cancel(true);
            }
            return job.get();
        } catch (ExecutionException e) {
            throw fail(explained(requireNonNull(e.getCause())));
        } catch (CancellationException e) {
            throw fail(e);
        } catch (InterruptedException e) {
            cancel();
            Thread.currentThread().interrupt();
            throw new CancellationException("The run was interrupted.");
        } finally {
            running.remove(job);
        }
    }

    /** Kills the running tasks and refuses further jobs. Returns the run's first failure. */
    RuntimeException fail(RuntimeException cause) {
        failure.compareAndSet(null, cause);
        running.forEach(job -> job.cancel(true));
        return requireNonNull(failure.get());
    }

    /** The library's own failure is the one that a single machine would give. */
    private static GpuException explained(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof GpuException own) {
                return own;
            }
        }
        return new GpuException(
                "A Spark job failed: "
                        + String.valueOf(failure.getMessage())
                                .lines()
                                .findFirst()
                                .orElse(""),
                failure);
    }

    /** Returns the number by which specs name the copy. */
    long copy(List<Block> blocks) {
        return broadcast(blocks.stream().map(Block::encode).toArray(byte[][]::new))
                .id();
    }

    <T> Broadcast<T> broadcast(T value) {
        Broadcast<T> broadcast = spark.broadcast(value);
        broadcasts.put(broadcast.id(), broadcast);
        return broadcast;
    }

    /** Names this thread's next jobs in Spark's web pages. */
    void describe(String description) {
        spark.setJobDescription(description);
    }

    /** Kills the running tasks, and refuses further jobs. It does not block. */
    void cancel() {
        cancelled = true;
        fail(new CancellationException("The run was cancelled."));
    }

    boolean isCancelled() {
        return cancelled;
    }

    private void requireRunning() {
        RuntimeException first = failure.get();
        if (first != null) {
            throw first;
        }
    }

    /** Removes the RDD's blocks from all executors. */
    void drop(RDD<?> owner) {
        if (!spark.sc().isStopped()) {
            owner.unpersist(false);
        }
    }

    /** Frees the executors' disks and memory now, and not at the driver's next garbage collection. */
    @Override
    public void close() {
        try {
            if (!spark.sc().isStopped()) {
                broadcasts.values().forEach(broadcast -> broadcast.unpersist(false));
                for (Shuffle shuffle : shuffles.values()) {
                    drop(shuffle.tasks);
                    spark.sc().cleaner().foreach(cleaner -> {
                        cleaner.doCleanupShuffle(shuffle.dependency.shuffleId(), false);
                        return true;
                    });
                }
            }
        } catch (RuntimeException e) {
            LOG.warn("A run's shuffles are left to Spark's own cleaner.", e);
        }
    }
}
