package dev.reactorgpu.internal.flow;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Hooks;
import reactor.core.publisher.Operators;
import reactor.core.publisher.Sinks;
import reactor.util.context.Context;

class LateErrorsTest {
    private final List<Throwable> dropped = new CopyOnWriteArrayList<>();
    private final CompletableFuture<Throwable> signalled = new CompletableFuture<>();

    /** Whose operator gets the late error. */
    enum Place {
        TERMINAL,
        OURS,
        UPSTREAM_OF_OURS;

        Context enter(Context context) {
            return switch (this) {
                case TERMINAL -> context;
                case OURS -> ContextBoundary.enter(context);
                case UPSTREAM_OF_OURS -> ContextBoundary.leave(ContextBoundary.enter(context));
            };
        }
    }

    @BeforeEach
    void listen() {
        Hooks.onErrorDropped(dropped::add);
    }

    @AfterEach
    void stopListening() {
        Hooks.resetOnErrorDropped();
    }

    /** A cancel never gets through, so the source's error always comes after it. */
    private Flux<GpuTable> withoutCancel(Flux<GpuTable> source) {
        return new Flux<>() {
            @Override
            public void subscribe(CoreSubscriber<? super GpuTable> subscriber) {
                subscriber.onSubscribe(Operators.emptySubscription());
                source.subscribe(
                        subscriber::onNext,
                        error -> {
                            subscriber.onError(error);
                            signalled.complete(error);
                        },
                        subscriber::onComplete,
                        subscriber.currentContext());
            }
        };
    }

    /** Reactor's {@code collect} drops an error that follows its cancel. */
    private void cancel(Flux<GpuTable> source, Place place) {
        source.as(GpuFlux.use(tables -> withoutCancel(tables)
                        .collect(ArrayList<GpuTable>::new, List::add)
                        .contextWrite(place::enter)))
                .subscribe()
                .dispose();
    }

    @ParameterizedTest
    @EnumSource
    void aStageThatIsAbandonedBeforeTheCancelReachesItIsNotReported(Place place) throws Exception {
        cancel(Flux.<GpuTable>never().transform(GpuFlux.map(() -> (table, step) -> table)), place);

        assertThat(signalled.get(20, TimeUnit.SECONDS)).isInstanceOf(CancellationException.class);
        assertThat(dropped).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void anyOtherLateErrorIsReported(Place place) {
        Sinks.Empty<GpuTable> source = Sinks.empty();
        Exception failure = new IllegalStateException("broken source");

        cancel(source.asMono().flux(), place);
        source.tryEmitError(failure).orThrow();

        assertThat(dropped).containsExactly(failure);
    }
}
