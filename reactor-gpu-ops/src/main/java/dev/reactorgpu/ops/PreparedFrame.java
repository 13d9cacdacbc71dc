package dev.reactorgpu.ops;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.analyzer.ParameterValues;
import dev.reactorgpu.ops.internal.execution.PreparedPlans;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/**
 * A frame that runs with values for its {@linkplain Expr#parameter parameters}. If it reads only {@linkplain FrameCache caches}, later
 * runs reuse the plan of the first until one of those is refreshed. It holds no rows, so there is nothing to close. Thread-safe.
 */
public final class PreparedFrame {
    private final PreparedPlans plans;
    private final GpuContext gpu;

    PreparedFrame(Frame frame, GpuContext gpu) {
        plans = new PreparedPlans(frame.plan);
        this.gpu = gpu;
    }

    /**
     * As {@link Frame#toFlux(GpuContext)}, with a literal of its declared type in the place of each parameter. The flux fails if a value is
     * missing, has no parameter, or does not fit the type exactly.
     *
     * @param values by name, each null or a constant that {@link Expr#lit} takes. They are copied at once
     */
    public Flux<GpuTable> toFlux(Map<String, ? extends @Nullable Object> values) {
        return toFlux(values, profile -> {});
    }

    /** The same, with a profile of each run as {@link Frame#toFlux(GpuContext, Consumer)} gives it. */
    @Experimental
    public Flux<GpuTable> toFlux(Map<String, ? extends @Nullable Object> values, Consumer<Profile> profiles) {
        requireNonNull(profiles);
        ParameterValues literals;
        try {
            literals = new ParameterValues(values);
        } catch (GpuException e) {
            return Flux.error(e);
        }
        return QueryExecution.run(plans, literals, gpu, operators -> profiles.accept(new Profile(operators)));
    }
}
