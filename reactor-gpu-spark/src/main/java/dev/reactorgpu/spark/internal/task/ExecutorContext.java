package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.DeviceLostException;
import dev.reactorgpu.internal.engine.Engine;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.apache.spark.util.TaskFailureListener;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The one context of this process, which all its tasks share. The first task opens it. */
public final class ExecutorContext {
    private static final Logger LOG = LoggerFactory.getLogger(ExecutorContext.class);

    /** An exit status that Spark gives no meaning. */
    private static final int GPU_LOST = 20;

    private static final int DEEPEST_CAUSE = 64;

    private static @Nullable GpuContext context;
    private static @Nullable ContextSettings opened;

    private ExecutorContext() {}

    public static synchronized GpuContext of(ContextSettings settings, TaskContext task) {
        ResourceInformation assigned = task.resourcesJMap().get("gpu");
        if (assigned != null) {
            GpuAssignment.use(List.of(assigned.addresses()));
        }
        if (context == null || !settings.equals(opened)) {
            close();
            context = settings.open();
            opened = settings;
        }
        exitIfLost(Internals.engine(context), task);
        return context;
    }

    /**
     * Only a new process gets a lost GPU back, and Spark replaces an executor that exits. It does so before it reports the failure, or Spark
     * would spend the task's further attempts here.
     */
    private static void exitIfLost(Engine engine, TaskContext task) {
        if (SparkEnv.get().blockManager().blockManagerId().isDriver()) {
            return;
        }
        task.addTaskFailureListener((TaskFailureListener) (ended, failure) -> {
            if (engine.health().isLost()
                    || Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                            .limit(DEEPEST_CAUSE)
                            .anyMatch(DeviceLostException.class::isInstance)) {
                LOG.error("This executor has lost its GPU, and exits so that Spark replaces it.", failure);
                System.exit(GPU_LOST);
            }
        });
    }

    /** An executor's context ends with its process, but with a local master the process outlives the application. */
    public static synchronized void close() {
        if (context != null) {
            context.close();
            context = null;
        }
    }
}
