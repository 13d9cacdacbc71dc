package dev.reactorgpu.internal.observe;

import dev.reactorgpu.internal.util.Resource;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reports the tasks of one stage to the context's listeners and to Flight Recorder. Without either it does nothing. */
public final class StageTimer {
    private static final Pattern FIRST_WORD = Pattern.compile("(?:A |The )?(\\p{L}+)");
    private static final boolean HAS_JFR =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();
    private static final Resource NOTHING = () -> {};

    private final PipelineTrace pipeline;
    private final String stage;
    private volatile @Nullable String operator;

    public StageTimer(PipelineTrace pipeline, String stage) {
        this.pipeline = pipeline;
        this.stage = stage;
    }

    /** A stage's name goes on with paths and expressions, of which there is no end. Its first word is its kind. */
    static String operatorOf(String stage) {
        Matcher word = FIRST_WORD.matcher(stage);
        return word.lookingAt()
                ? word.group(1).substring(0, 1).toLowerCase(Locale.ROOT)
                        + word.group(1).substring(1)
                : "other";
    }

    /**
     * Times one task, from now until this thread closes the result.
     *
     * @param queuedAt the {@link System#nanoTime} at which it began to wait for its turn
     */
    public Resource time(boolean onStream, long queuedAt) {
        Monitor monitor = pipeline.monitor();
        boolean heard = monitor != null && monitor.hearsTasks();
        boolean recorded = HAS_JFR && Recorder.isStarted();
        if (!heard && !recorded) {
            return NOTHING;
        }
        long start = System.nanoTime();
        Resource event = recorded ? Recorder.begin(pipeline.id(), stage, onStream, start - queuedAt) : NOTHING;
        return () -> {
            event.close();
            if (monitor != null) {
                monitor.taskEnded(operator(), onStream, start - queuedAt, System.nanoTime() - start);
            }
        };
    }

    private String operator() {
        String known = operator;
        if (known == null) {
            known = operatorOf(stage);
            operator = known;
        }
        return known;
    }
}
