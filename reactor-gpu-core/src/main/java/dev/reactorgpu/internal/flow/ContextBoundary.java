package dev.reactorgpu.internal.flow;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import reactor.core.publisher.Mono;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Keeps a subscriber's error mode and hooks away from our own operators.
 *
 * <p>{@code onErrorContinue} and {@code doOnDiscard} travel upstream in the Reactor context. Inside our fluxes the first would
 * skip a failed partition or row, and the second would be handed our internal objects. So they are set aside where a
 * subscription enters our operators, and put back where it goes on to the user's.
 */
public final class ContextBoundary {
    private static final String HOOK_PREFIX = "reactor.on";

    /** Reactor does not publish this entry's key or value. It also overrides a global {@code Hooks.onNextError}. */
    private static final ContextView STOP_ON_ERROR = requireNonNull(
            Mono.deferContextual(Mono::just).onErrorStop().toFuture().getNow(null));

    private ContextBoundary() {}

    /** For {@code contextWrite} after our operators. */
    public static Context enter(Context context) {
        return context.hasKey(ContextBoundary.class)
                ? context
                : withoutHooks(context).putAll(STOP_ON_ERROR).put(ContextBoundary.class, hooksOf(context));
    }

    /** For {@code contextWrite} after a user's flux that our operators subscribe to. */
    public static Context leave(Context context) {
        return context.<ContextView>getOrEmpty(ContextBoundary.class)
                .map(hooks ->
                        withoutHooks(context).delete(ContextBoundary.class).putAll(hooks))
                .orElse(context);
    }

    private static Context withoutHooks(Context context) {
        return select(context, false);
    }

    private static ContextView hooksOf(Context context) {
        return select(context, true);
    }

    private static boolean isSetAside(Object key) {
        return key instanceof String name && name.startsWith(HOOK_PREFIX) && !name.equals(LateErrors.KEY);
    }

    private static Context select(Context context, boolean hooks) {
        Map<Object, Object> entries = new HashMap<>();
        context.forEach((key, value) -> {
            if (isSetAside(key) == hooks) {
                entries.put(key, value);
            }
        });
        return Context.of(entries);
    }
}
