package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.memory.Activity;
import reactor.util.context.Context;
import reactor.util.context.ContextView;

/**
 * Where a stage stands in its pipeline. It travels upstream in the Reactor context.
 *
 * @param swept whether a terminal will end the scope; without one, the scope only groups stages for the semaphore
 * @param depth how many stages are downstream
 */
public record Position(Scope scope, boolean swept, int depth) {
    public static Position in(ContextView context) {
        return context.<Position>getOrEmpty(Position.class)
                .orElseGet(() -> new Position(new Scope(new Activity()), false, 0));
    }

    public static Position terminal(Scope scope) {
        return new Position(scope, true, 0);
    }

    Position upstream() {
        return new Position(scope, swept, depth + 1);
    }

    public Context putInto(Context context) {
        return LateErrors.putInto(context).put(Position.class, this);
    }
}
