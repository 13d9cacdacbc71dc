package dev.reactorgpu.internal.flow;

import java.util.concurrent.CancellationException;
import java.util.function.Consumer;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * Takes the errors that reach one of Reactor's operators after it has ended or been cancelled.
 *
 * <p>At the end of a pipeline, each stage that still runs signals a {@link CancellationException}. That can cross the cancel that
 * is on its way up, and Reactor would log it as an error. Any other late error goes where it would have gone.
 */
record LateErrors(Context outside) implements Consumer<Throwable> {
    /** Where Reactor looks for one subscription's hook. It does not publish the key. */
    static final String KEY = "reactor.onErrorDropped.local";

    static Context putInto(Context context) {
        return context.getOrDefault(KEY, null) instanceof LateErrors
                ? context
                : context.put(KEY, new LateErrors(context));
    }

    @Override
    public void accept(Throwable error) {
        if (!(error instanceof CancellationException)) {
            Operators.onErrorDropped(error, outside);
        }
    }
}
