package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;

/** The start of the span that a date or a timestamp lies in. Spans are laid out on the clocks of its zone. */
public final class BucketFunctions {
    /** A Monday, so that spans of weeks are ISO weeks. */
    static final LocalDateTime ORIGIN = LocalDate.of(2000, 1, 3).atStartOfDay();

    private static final YearMonth FIRST_MONTH = YearMonth.from(ORIGIN);

    /** The width is in stored units. Spans of up to an hour come twice when the clocks go back, and longer ones grow. */
    public static final Primitive START_OF_SPAN = FunctionBuilder.internal("start_of_span")
            .spelledBy(Zones::spell)
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(Clock.host((call, clock) -> {
                long width = (Long) call.constant(1);
                boolean repeats = width <= Moments.unitsInDay(call.type()) / 24;
                return a -> {
                    ZonedDateTime value = clock.read((Long) a[0]);
                    long origin = clock.store(ORIGIN.toInstant(value.getOffset()));
                    long rest = Math.floorMod(Math.floorMod((Long) a[0], width) - Math.floorMod(origin, width), width);
                    LocalDateTime start = value.toLocalDateTime().minus(clock.span(rest));
                    return clock.store(clock.startInstant(start, repeats ? value.getOffset() : null));
                };
            }))
            .onDevice(Clock.device(
                    call -> Clock.storing(call, "start_of_span(clock, v#0, v#1)"), CalendarFunctions.CUDA));

    public static final Primitive START_OF_MONTHS = FunctionBuilder.internal("start_of_months")
            .spelledBy(Zones::spell)
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(Clock.host((call, clock) -> a -> {
                YearMonth month = YearMonth.from(clock.read((Long) a[0]));
                YearMonth start =
                        month.minusMonths(Math.floorMod(FIRST_MONTH.until(month, ChronoUnit.MONTHS), (Long) a[1]));
                return clock.store(clock.startInstant(start.atDay(1).atStartOfDay(), null));
            }))
            .onDevice(Clock.device(
                    call -> Clock.storing(call, "start_of_months(clock, v#0, v#1)"), CalendarFunctions.CUDA));

    public static final ScalarFunction TRUNCATE = named("truncate")
            .takes(Parameter.MOMENT, Parameter.CONSTANT_STRING)
            .expandsTo((t, a) -> {
                CalendarUnit unit = CalendarUnit.of(t, a.get(1));
                return unit.months() > 0
                        ? start(t, START_OF_MONTHS, a.get(0), unit.months())
                        : startOfSpan(t, a.get(0), Durations.literal(unit.length(t)));
            });

    public static final ScalarFunction BUCKET = named("bucket")
            .takes(Parameter.MOMENT, Parameter.ANY)
            .expandsTo((t, a) -> {
                if (!(a.get(1) instanceof Literal width
                        && Moments.isDuration(width.type())
                        && width.value() instanceof Long count
                        && count > 0)) {
                    throw t.error("the width must be a positive Duration");
                }
                return startOfSpan(t, a.get(0), width);
            });

    public static final ScalarFunction BUCKET_PERIOD = named("bucket_period")
            .takes(Parameter.MOMENT, Parameter.CONSTANT_INTEGER, Parameter.CONSTANT_INTEGER)
            .expandsTo((t, a) -> {
                long months = (Long) t.constant(a.get(1));
                long days = (Long) t.constant(a.get(2));
                if (Math.min(months, days) != 0 || months == days) {
                    throw t.error("the width must be a positive Period of either months or days");
                }
                return months > 0
                        ? start(t, START_OF_MONTHS, a.get(0), months)
                        : startOfSpan(t, a.get(0), Durations.literal(Duration.ofDays(days)));
            });

    private BucketFunctions() {}

    private static Term startOfSpan(TermBuilder t, Term moment, Literal width) {
        ValueType type = moment.type();
        Duration length = Moments.tick(width.type()).multipliedBy((Long) t.constant(width));
        if (isMultiple(Moments.tick(type), length)) {
            return moment;
        } else if (!isMultiple(length, Moments.tick(type))) {
            if (type.is(Kind.DATE)) {
                throw t.error("the spans of a date are whole days. Cast it to a timestamp first");
            }
            return startOfSpan(t, t.cast(moment, Moments.inUnit(type, Moments.unit(width.type()))), width);
        }
        try {
            return start(
                    t, START_OF_SPAN, moment, new Clock(Moments.withoutZone(type)).store(Instant.EPOCH.plus(length)));
        } catch (ArithmeticException | DateTimeException e) {
            throw t.error("the width is more than " + type + " can count");
        }
    }

    private static boolean isMultiple(Duration value, Duration of) {
        return nanos(value).mod(nanos(of)).signum() == 0;
    }

    private static BigInteger nanos(Duration value) {
        return BigInteger.valueOf(value.getSeconds())
                .multiply(BigInteger.valueOf(Moments.NANOS_IN_SECOND))
                .add(BigInteger.valueOf(value.getNano()));
    }

    private static Term start(TermBuilder t, Primitive operation, Term moment, long width) {
        return t.call(operation, moment.type(), Zones.withTable(t, moment.type(), moment, Literal.of(width)));
    }
}
