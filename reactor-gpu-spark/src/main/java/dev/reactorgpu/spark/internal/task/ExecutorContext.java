package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.GpuContext;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.resource.ResourceInformation;
import org.jspecify.annotations.Nullable;

/** The one context of this process, which all its tasks share. The first task opens it. */
public final class ExecutorContext {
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
        return context;
    }

    /** An executor's context ends with its process, but with a local master the process outlives the application. */
    public static synchronized void close() {
        if (context != null) {
            context.close();
            context = null;
        }
    }
}
