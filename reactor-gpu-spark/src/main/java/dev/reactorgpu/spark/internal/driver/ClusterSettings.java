package dev.reactorgpu.spark.internal.driver;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.spark.internal.plan.Sizing;
import dev.reactorgpu.spark.internal.task.ContextSettings;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;
import scala.Tuple2;

/** The {@code spark.reactor-gpu.*} properties of an application. */
public record ClusterSettings(
        ContextSettings context, long taskBytes, @Nullable Long broadcastBytes) {
    static final String PREFIX = "spark.reactor-gpu.";
    static final String BROADCAST_LIMIT = "broadcast-limit";

    private static final List<String> NAMES = List.of(
            "backend",
            "device-memory",
            "host-memory",
            "disk-limit",
            "spill-folder",
            "streams",
            "task-size",
            BROADCAST_LIMIT);
    private static final long TASK_BYTES = 16 * Sizes.GIB;

    /** Until an executor has said what it has. */
    private static final long ASSUMED_BUDGET = 16 * Sizes.GIB;

    public static ClusterSettings of(SparkConf conf, String application) {
        for (Tuple2<String, String> entry : conf.getAllWithPrefix(PREFIX)) {
            if (!NAMES.contains(entry._1())) {
                throw new IllegalArgumentException(
                        "There is no property " + PREFIX + entry._1() + ". There are " + NAMES + ".");
            }
        }
        BackendKind backend = read(
                        conf, "backend", "auto, gpu or cpu", text -> BackendKind.valueOf(text.toUpperCase(Locale.ROOT)))
                .orElse(BackendKind.AUTO);
        ContextSettings context = new ContextSettings(
                application,
                backend,
                size(conf, "device-memory", 1).orElse(null),
                size(conf, "host-memory", 1).orElse(null),
                size(conf, "disk-limit", 1).orElse(null),
                read(conf, "spill-folder", "a folder", text -> text).orElse(null),
                read(conf, "streams", "a positive number", text ->
                                (int) Sizes.positive("streams", Integer.parseInt(text)))
                        .orElse(null));
        return new ClusterSettings(
                context,
                size(conf, "task-size", 1).orElse(TASK_BYTES),
                size(conf, BROADCAST_LIMIT, 0).orElse(null));
    }

    private static Optional<Long> size(SparkConf conf, String name, long least) {
        return read(conf, name, "a size of at least " + least + ", such as 4g", text -> {
            long bytes = conf.getSizeAsBytes(PREFIX + name);
            if (bytes < least) {
                throw new IllegalArgumentException(text);
            }
            return bytes;
        });
    }

    private static <T> Optional<T> read(SparkConf conf, String name, String expected, Function<String, T> parse) {
        if (!conf.contains(PREFIX + name)) {
            return Optional.empty();
        }
        String text = conf.get(PREFIX + name).strip();
        try {
            return Optional.of(parse.apply(text));
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    PREFIX + name + " must be " + expected + ", but is \"" + text + "\".", e);
        }
    }

    /** Counts the executors that are there, or that have been asked for. */
    Sizing sizing(SparkContext spark) {
        // The driver is in that list too, and with a local master it is the one executor.
        int live = Math.max(1, spark.statusTracker().getExecutorInfos().length - 1);
        int executors = Math.max(live, spark.conf().getInt("spark.executor.instances", 1));
        return new Sizing(
                executors, taskBytes, broadcastBytes, requireNonNullElse(context.deviceMemory(), ASSUMED_BUDGET));
    }
}
