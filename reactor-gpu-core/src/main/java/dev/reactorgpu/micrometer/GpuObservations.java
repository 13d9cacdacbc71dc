package dev.reactorgpu.micrometer;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.observe.PipelineTrace;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.util.Locale;
import reactor.util.context.ContextView;

/** Makes an observation, {@code reactor.gpu.pipeline}, of each pipeline in a context. */
public final class GpuObservations {
    /** {@code ObservationThreadLocalAccessor.KEY}, whose class needs a further library. */
    private static final String PARENT_KEY = "micrometer.observation";

    private final GpuContext gpu;

    public GpuObservations(GpuContext gpu) {
        this.gpu = gpu;
    }

    /**
     * Observes the pipelines that begin from now on. An observation's parent is the one that the subscriber's Reactor
     * context has under {@code "micrometer.observation"}. Handlers are called on threads that may block.
     */
    public void bindTo(ObservationRegistry registry) {
        Internals.engine(gpu).monitor().onPipelines(registry, (pipeline, subscriber) -> {
            Observation observation = start(registry, pipeline, subscriber);
            return () -> stop(observation, pipeline.outcome());
        });
    }

    private Observation start(ObservationRegistry registry, PipelineTrace pipeline, ContextView subscriber) {
        Object parent = subscriber.getOrDefault(PARENT_KEY, null);
        return Observation.createNotStarted("reactor.gpu.pipeline", registry)
                .parentObservation(parent instanceof Observation observation ? observation : null)
                .contextualName("gpu pipeline")
                .lowCardinalityKeyValue("backend", gpu.backend().name().toLowerCase(Locale.ROOT))
                // Some registries need the same tags on the meter of running observations as on the finished ones'.
                .lowCardinalityKeyValue("outcome", "unknown")
                .highCardinalityKeyValue("pipeline", Long.toString(pipeline.id()))
                .highCardinalityKeyValue("source", pipeline.source())
                .start();
    }

    private static void stop(Observation observation, PipelineTrace.Outcome outcome) {
        Throwable error = outcome.error();
        if (error != null) {
            observation.error(error);
        }
        observation
                .lowCardinalityKeyValue(
                        "outcome", error != null ? "error" : outcome.cancelled() ? "cancelled" : "success")
                .stop();
    }
}
