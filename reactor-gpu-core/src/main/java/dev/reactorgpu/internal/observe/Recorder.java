package dev.reactorgpu.internal.observe;

import dev.reactorgpu.internal.util.Resource;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;
import jdk.jfr.Timespan;

/** Flight Recorder's events. A runtime without {@code jdk.jfr} must not touch this class. */
final class Recorder {
    private Recorder() {}

    @Category("reactor-gpu")
    @StackTrace(false)
    abstract static class TaskEvent extends Event {
        @Label("Pipeline")
        long pipeline;

        @Label("Stage")
        String stage = "";

        @Label("Waited")
        @Description("How long it waited for its turn before it began")
        @Timespan
        long waited;
    }

    @Name("dev.reactorgpu.Step")
    @Label("Step")
    @Description("Work on a stream, with the spills that made room for it")
    static final class StepEvent extends TaskEvent {}

    @Name("dev.reactorgpu.IoTask")
    @Label("I/O Task")
    @Description("Work on an I/O thread")
    static final class IoEvent extends TaskEvent {}

    /** Until then, loading an event's class would only slow the process's start. */
    static boolean isStarted() {
        return FlightRecorder.isInitialized();
    }

    static Resource begin(long pipeline, String stage, boolean onStream, long waitNanos) {
        TaskEvent event = onStream ? new StepEvent() : new IoEvent();
        event.pipeline = pipeline;
        event.stage = stage;
        event.waited = waitNanos;
        event.begin();
        return event::commit;
    }
}
