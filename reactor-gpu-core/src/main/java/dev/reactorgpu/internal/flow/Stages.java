package dev.reactorgpu.internal.flow;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Settings;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import java.util.List;
import java.util.function.Supplier;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;

/** Makes fluxes of operators. */
public final class Stages {
    /** Enough to keep every stream busy while as many results wait for their turn. */
    public static final int WINDOW = 2 * Settings.defaultStreams();

    /**
     * How a stage runs.
     *
     * @param name names it in errors, and as the origin of its tables
     * @param window the most tasks and items that it has in flight
     */
    public record Options(String name, int window, boolean ordered) {
        public static Options named(String name) {
            return new Options(name, WINDOW, true);
        }
    }

    private Stages() {}

    /** Applies a new operator to each subscription. Making an operator must not block. */
    public static <I extends Resource, O extends Resource> Flux<O> apply(
            Flux<I> input, Options options, Supplier<Operator<I, O>> operator) {
        return new Flux<>() {
            @Override
            public void subscribe(CoreSubscriber<? super O> subscriber) {
                input.subscribe(new Driver<>(subscriber, operator.get(), options));
            }
        };
    }

    /** Emits the output of one first task and of the tasks that follow from it, with the engine held meanwhile. */
    public static <O extends Resource> Flux<O> source(Engine engine, Options options, Supplier<Task<O>> first) {
        return apply(Flux.<Resource>empty(), options, () -> new Operator<Resource, O>() {
            private final Owned hold = new Owned();

            @Override
            public List<Task<O>> accept(Resource input) {
                throw new IllegalStateException("A source has no input");
            }

            @Override
            public List<Task<O>> finish() {
                hold.add(engine.hold());
                engine.requireOpen();
                return List.of(first.get());
            }

            @Override
            public Engine sourceEngine() {
                return engine;
            }

            @Override
            public void close() {
                hold.close();
            }
        });
    }
}
