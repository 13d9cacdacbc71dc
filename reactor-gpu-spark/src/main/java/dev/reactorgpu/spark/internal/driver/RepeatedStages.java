package dev.reactorgpu.spark.internal.driver;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.spark.internal.plan.Fragment;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import dev.reactorgpu.spark.internal.stage.StageInput;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Notices when Spark has repeated a task that may give other rows the second time. Spark then repeats all that a running job has made of the old ones,
 * but it knows nothing of an earlier job that read them, nor of a cache. Thread-safe.
 */
final class RepeatedStages {
    private final Map<StageReports, Integer> attempts = new ConcurrentHashMap<>();
    private final Map<Integer, Integer> readers = new ConcurrentHashMap<>();
    private final Map<RepeatedStages, String> caches = new ConcurrentHashMap<>();

    /** Takes a stage that has just ended, and whose tasks may differ. */
    void watch(StageReports stage) {
        attempts.put(stage, stage.attempts());
    }

    /** Takes the stages that loaded a cache which the run scans. */
    void watch(RepeatedStages load, String origin) {
        caches.put(load, origin);
    }

    /** Counts a stage as a reader of its inputs. */
    void read(Fragment fragment) {
        fragment.tasks().stream()
                .flatMap(task -> task.leaves(StageInput.class))
                // A sort's sample only places its cuts, and any cuts are right.
                .filter(input -> !(input.selection() instanceof StageInput.Limits))
                .flatMap(input -> input.location() instanceof InputLocation.Buckets buckets
                        ? Stream.of(buckets.stage())
                        : Stream.empty())
                .distinct()
                .forEach(stage -> readers.merge(stage, 1, Integer::sum));
    }

    private boolean mayHaveChanged() {
        return attempts.entrySet().stream().anyMatch(stage -> stage.getKey().attempts() != stage.getValue())
                || caches.keySet().stream().anyMatch(RepeatedStages::mayHaveChanged);
    }

    /** Throws if the run may have mixed the rows of two attempts. */
    void requireUnmixed() {
        caches.forEach((load, origin) -> {
            if (load.mayHaveChanged()) {
                throw new GpuException(origin
                        + " lost rows with an executor, and computing them again may have given others. Refresh it.");
            }
        });
        if (readers.values().stream().anyMatch(count -> count > 1) && mayHaveChanged()) {
            throw new GpuException(
                    "An executor was lost with rows that several stages read, and computing them again may have given others, as after a limit. Run the plan again.");
        }
    }
}
