package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.zone.ZoneOffsetTransition;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The stored values of one date or timestamp type on the clocks of its zone. {@code clock.cu} does the same on the device. */
final class Clock {
    private static final String CUDA = Program.source(Clock.class, "clock.cu");

    /** About 317 million years. Only a timestamp in seconds reaches further, and {@code java.time} cannot follow it. */
    private static final long MOST_SECONDS = 10_000_000_000_000_000L;

    private final ZoneId zone;
    private final boolean isDate;
    private final long perSecond;

    Clock(ValueType type) {
        zone = Zones.of(type);
        isDate = type.is(Kind.DATE);
        perSecond = Moments.unitsInDay(type) / Moments.SECONDS_IN_DAY;
    }

    /** A host form on the clock of the first argument. What {@code java.time} cannot hold is an overflow. */
    static HostForm.Strict host(BiFunction<Term.Call, Clock, HostForm.Body> form) {
        return call -> {
            HostForm.Body body = form.apply(call, new Clock(call.argument(0).type()));
            return a -> {
                try {
                    return body.apply(a);
                } catch (ArithmeticException | DateTimeException e) {
                    throw overflow(call).in(call, a);
                }
            };
        };
    }

    /** A call that gives its value another type is a cast, whose error quotes the value. */
    private static Fault overflow(Term.Call call) {
        return Moments.isMoment(call.type())
                        && !call.type().equals(call.argument(0).type())
                ? Fault.DOES_NOT_FIT
                : Fault.OVERFLOW;
    }

    /** Whether {@link #read} refuses some values of the type. */
    static boolean exceedsCalendar(ValueType type) {
        return Moments.unitsInDay(type) == Moments.SECONDS_IN_DAY;
    }

    /** The time since 1970 that a stored value stands for. */
    Duration span(long stored) {
        return isDate
                ? Duration.ofDays(stored)
                : Duration.ofSeconds(stored / perSecond, stored % perSecond * (Moments.NANOS_IN_SECOND / perSecond));
    }

    ZonedDateTime read(long stored) {
        return Instant.EPOCH.plus(span(checked(stored))).atZone(zone);
    }

    /** Rounds down, and throws an {@link ArithmeticException} if the type cannot hold it. */
    long store(Instant instant) {
        return checked(
                isDate
                        ? Math.floorDiv(instant.getEpochSecond(), Moments.SECONDS_IN_DAY)
                        : Durations.count(instant.getEpochSecond(), instant.getNano(), perSecond));
    }

    private long checked(long stored) {
        if (perSecond == 1 && Math.absExact(stored) > MOST_SECONDS) {
            throw new ArithmeticException("Beyond the calendar");
        }
        return isDate ? Math.toIntExact(stored) : stored;
    }

    /** A time in a gap moves on by the gap's length, and one that occurs twice is the second. */
    Instant laterInstant(LocalDateTime local) {
        return local.atZone(zone).withLaterOffsetAtOverlap().toInstant();
    }

    /** A span that would start in a gap starts at its end. In an overlap it starts first, unless the second time has the preferred offset. */
    Instant startInstant(LocalDateTime local, @Nullable ZoneOffset preferred) {
        ZoneOffsetTransition transition = zone.getRules().getTransition(local);
        return transition != null && transition.isGap()
                ? transition.getInstant()
                : ZonedDateTime.ofLocal(local, zone, preferred).toInstant();
    }

    /** A CUDA expression for the clock of a type in a call. */
    static String onDevice(Term.Call call, ValueType type) {
        return "calendar::Clock{" + Moments.unitsInDay(type) + "LL, " + Zones.tableIn(call) + "}";
    }

    /** CUDA statements in which {@code clock} is that of the first argument. They run only if {@link #read} takes all moments among the arguments. */
    static String reading(Term.Call call, String statements) {
        StringBuilder code = new StringBuilder("{ const calendar::Clock clock = "
                + onDevice(call, call.argument(0).type()) + "; ");
        for (int i = 0; i < call.arguments().size(); i++) {
            if (call.argument(i).type().is(Kind.TIMESTAMP)
                    && exceedsCalendar(call.argument(i).type())) {
                code.append("if (!calendar::fits(clock, v#" + i + ")) #" + overflow(call) + " else ");
            }
        }
        return code + "{ " + statements + " } }";
    }

    /** The same for an {@code i128} expression that gives the call's stored result. It may use {@code target}, the result's clock. */
    static String storing(Term.Call call, String value) {
        return reading(
                call,
                "const calendar::Clock target = " + onDevice(call, call.type()) + "; i128 x = " + value + "; v#r = x;"
                        + (call.isChecked() ? " if (!calendar::fits(target, x)) #" + overflow(call) : ""));
    }

    /** A device form with {@code clock.cu} and these further helpers. */
    static CudaForm device(Function<Term.Call, String> statements, String... helpers) {
        return CudaForm.statements(statements, helpers(helpers));
    }

    static String[] helpers(String... further) {
        return Stream.concat(Stream.of(Moments.CALENDAR_CUDA, CUDA), Stream.of(further))
                .toArray(String[]::new);
    }
}
