package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.ops.internal.expr.Lists;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * Finds out whether one side of a join is a live stream, whose end must not be waited for. A mark settles that. Without one, a flux counts as
 * live once it has kept the join waiting after the other side has ended. A finite flux that is taken for live still gives the right rows.
 */
final class LiveSideChoice {
    private static final Logger LOG = LoggerFactory.getLogger(LiveSideChoice.class);

    /** Until then, sizes alone decide. */
    private static final Duration SHORT_WAIT = Duration.ofMillis(250);

    /** A side that is too large to build on costs more to hold, so a flux gets longer to end. */
    private static final Duration LONG_WAIT = Duration.ofSeconds(1);

    private final String name;
    private final List<JoinSide> sides;
    private final Mono<Void> measure;

    /** How much of a side is held on the mere chance that the other is live. */
    private final long mostOnChance;

    private volatile boolean waitedLong;

    /** Takes the reading ahead that a choice by size needs, which can be repeated. */
    LiveSideChoice(OperatorContext context, JoinSide first, JoinSide second, Mono<Void> measure) {
        name = context.name();
        sides = List.of(second, first);
        this.measure = measure;
        mostOnChance = Math.max(Sizes.GIB, context.query().engine().semaphore().limit());
    }

    /** Gives the live side once the other has ended, or nothing once both have been measured. */
    Mono<JoinSide> find() {
        return Mono.defer(() -> {
            List<Mono<Void>> interruptions = nextMarks();
            if (marked() != null) {
                return next();
            }
            interruptions.add(delay(SHORT_WAIT));
            return Mono.firstWithSignal(
                            measure.thenReturn(true),
                            Mono.firstWithSignal(interruptions).thenReturn(false))
                    .flatMap(measured -> measured && marked() == null ? Mono.empty() : next());
        });
    }

    private Mono<JoinSide> next() {
        List<Mono<Void>> awaited = nextMarks();
        List<JoinSide> suspects = Lists.filter(sides, side -> side.mayBeLive() && side.isUndecided());
        JoinSide marked = marked();
        if (marked != null) {
            if (other(marked).hasEnded()) {
                return Mono.just(marked);
            }
            marked.buffer.pause();
            awaited.add(other(marked).readAhead(Long.MAX_VALUE));
            return after(awaited);
        } else if (suspects.isEmpty()) {
            return measure.then(Mono.empty());
        }
        for (JoinSide suspect : suspects) {
            JoinSide other = other(suspect);
            if (other.fits() || (waitedLong && other.hasEnded())) {
                return Mono.just(suspect);
            }
            awaited.add(suspect.readAhead(suspect.limit));
            if (!other.isTooLarge()) {
                awaited.add(other.readAhead(other.limit));
            } else if (!waitedLong) {
                awaited.add(delay(LONG_WAIT).doOnSuccess(unused -> waitedLong = true));
            } else if (other.buffer.bytes() <= mostOnChance) {
                awaited.add(other.readAhead(mostOnChance));
            } else {
                LOG.warn(
                        "{} waits for the end of a flux, because its other side has more than {}. If that flux never ends, mark it with GpuFlux.endless().",
                        name,
                        Sizes.format(mostOnChance));
            }
        }
        return after(awaited);
    }

    private Mono<JoinSide> after(List<Mono<Void>> awaited) {
        return Mono.firstWithSignal(awaited).then(Mono.defer(this::next));
    }

    /** Must be called before the marks are read, so that no change is missed. */
    private List<Mono<Void>> nextMarks() {
        return sides.stream().map(JoinSide::nextMark).collect(Collectors.toCollection(ArrayList::new));
    }

    private @Nullable JoinSide marked() {
        JoinSide strongest = Collections.max(sides, Comparator.comparing(JoinSide::mark));
        return strongest.mark() == JoinSide.Mark.NONE ? null : strongest;
    }

    private JoinSide other(JoinSide side) {
        return sides.get(1 - sides.indexOf(side));
    }

    private static Mono<Void> delay(Duration time) {
        return Mono.delay(time, Threads.signals()).then();
    }
}
