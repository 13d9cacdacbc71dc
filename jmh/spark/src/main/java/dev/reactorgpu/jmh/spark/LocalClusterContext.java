package dev.reactorgpu.jmh.spark;

import java.io.File;
import java.io.Serializable;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.scheduler.cluster.StandaloneSchedulerBackend;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BlockManagerMaster;
import org.apache.spark.util.Utils$;
import scala.Function1;
import scala.jdk.javaapi.CollectionConverters;
import scala.runtime.BoxedUnit;

/**
 * An application on a {@code local-cluster} that stops in order. Left alone, Spark stops the driver, the executors and the
 * workers all at once, and prints an exception for whatever one of them was still doing.
 */
final class LocalClusterContext extends JavaSparkContext {
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final Duration PAUSE = Duration.ofMillis(100);

    private final StandaloneSchedulerBackend backend;

    LocalClusterContext(SparkConf conf) {
        super(conf);
        backend = (StandaloneSchedulerBackend) sc().schedulerBackend();
        Function1<StandaloneSchedulerBackend, BoxedUnit> stopWorkers = backend.shutdownCallback();
        backend.shutdownCallback_$eq(stopped -> {
            awaitIdleWorkers(conf);
            return stopWorkers.apply(stopped);
        });
    }

    @Override
    public void stop() {
        try {
            if (!sc().isStopped()) {
                awaitStartedExecutors();
                awaitRemovedBlocks();
            }
        } finally {
            super.stop();
        }
    }

    /** One that got no task may still be starting, and would then report to a driver that is gone. It answers only after that. */
    private void awaitStartedExecutors() {
        CollectionConverters.asJava(backend.getExecutorIds()).forEach(id -> backend.getTaskThreadDump(-1, id));
    }

    /** A run does not wait for its shuffles to be removed, and the executors answer only when they have been. */
    private void awaitRemovedBlocks() {
        BlockManagerMaster master = sc().env().blockManager().master();
        waitWhile(() -> master.getMatchingBlockIds((Function1<BlockId, Object> & Serializable) BlockId::isRDD, true)
                .nonEmpty());
    }

    /** The last thing that a worker does for an application is to remove its executors' folders, once they have exited. */
    private static void awaitIdleWorkers(SparkConf conf) {
        waitWhile(() -> Stream.of(Utils$.MODULE$.getOrCreateLocalRootDirs(conf))
                .map(root -> new File(root).list((parent, name) -> name.startsWith("executor-")))
                .anyMatch(folders -> folders != null && folders.length > 0));
    }

    private static void waitWhile(BooleanSupplier condition) {
        long start = System.nanoTime();
        boolean busy = true;
        while (busy && System.nanoTime() - start < PATIENCE.toNanos()) {
            busy = condition.getAsBoolean();
            // Also after the last look, for the thread that did the work to finish.
            LockSupport.parkNanos(PAUSE.toNanos());
        }
    }
}
