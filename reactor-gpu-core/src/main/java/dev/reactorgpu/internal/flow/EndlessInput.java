package dev.reactorgpu.internal.flow;

import dev.reactorgpu.error.GpuException;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Hears, during the subscription, that a flux upstream will never end. It travels upstream in the Reactor context, and the nearest one
 * decides.
 */
public interface EndlessInput {

    /** Throws to refuse the subscription. */
    void announced();

    /** Tells the nearest listener downstream, if there is one. */
    static void announce(ContextView subscriber) {
        subscriber.<EndlessInput>getOrEmpty(EndlessInput.class).ifPresent(EndlessInput::announced);
    }

    /** For the input of a step that gives nothing before that input's end. */
    static <T> Function<Flux<T>, Flux<T>> refusedBy(String step, String remedy) {
        return input -> input.contextWrite(refusing(step, remedy)::putInto);
    }

    static EndlessInput refusing(String step, String remedy) {
        return () -> {
            throw refusal(step, remedy);
        };
    }

    static GpuException refusal(String step, String remedy) {
        return new GpuException(
                "The step " + step + " waits for the end of its input, which is marked as endless. " + remedy);
    }

    default Context putInto(Context context) {
        return context.put(EndlessInput.class, this);
    }
}
