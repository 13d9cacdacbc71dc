package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Duration;
import java.time.LocalDate;
import java.time.YearMonth;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.function.Function;

/** Steps along the calendar of a zone, and counts of them. */
public final class CalendarFunctions {
    static final String CUDA = Program.source(CalendarFunctions.class, "steps.cu");

    /** Adds months and then days, as {@link ZonedDateTime} adds a {@code Period}. */
    public static final Primitive PLUS_PERIOD = named("plus_period")
            .takes(Parameter.MOMENT, Parameter.INT64, Parameter.INT64)
            .resolvedBy((t, self, a) -> {
                ValueType type = a.get(0).type();
                return t.call(self, type, Zones.withTable(t, type, a.toArray(Term[]::new)));
            })
            .spelledBy(Zones::spell)
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(Clock.host((call, clock) -> a -> {
                ZonedDateTime start = clock.read((Long) a[0]);
                LocalDate day = start.toLocalDate().plusMonths((Long) a[1]).plusDays((Long) a[2]);
                return clock.store(start.with(day).toInstant());
            }))
            .onDevice(Clock.device(call -> Clock.storing(call, "shift(clock, v#0, v#1, v#2)"), CUDA));

    public static final ScalarFunction PLUS_DAYS = named("plus_days")
            .takes(Parameter.MOMENT, Parameter.INT64)
            .expandsTo((t, a) -> t.apply(PLUS_PERIOD, a.get(0), Literal.of(0), a.get(1)));

    public static final ScalarFunction PLUS_MONTHS = named("plus_months")
            .takes(Parameter.MOMENT, Parameter.INT32)
            .expandsTo((t, a) -> t.apply(PLUS_PERIOD, a.get(0), a.get(1), Literal.of(0)));

    public static final ScalarFunction DAYS_UNTIL = named("days_until")
            .takes(Parameter.DATE, Parameter.DATE)
            .expandsTo((t, a) -> t.subtract(Moments.stored(t, a.get(1)), Moments.stored(t, a.get(0))));

    /** The complete spans of so many stored units from one value to another, whose difference need not fit. */
    public static final Primitive SPANS_BETWEEN = FunctionBuilder.internal("spans_between")
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(call -> {
                Function<BigDecimal, Object> fit = ExactNumbers.fitting(call);
                return a -> fit.apply(Values.exact(a[1])
                        .subtract(Values.exact(a[0]))
                        .divide(Values.exact(a[2]), 0, RoundingMode.DOWN));
            })
            .onDevice(CudaForm.statements(call -> ExactNumbers.fitted("quotient((i128) v#1 - v#0, v#2)", call)));

    /** The most months that can be added to the earlier value without passing the later. Neither has a zone. */
    public static final Primitive MONTHS_BETWEEN = FunctionBuilder.internal("months_between")
            .failsWhen(call -> Clock.exceedsCalendar(call.argument(0).type()))
            .propagatesNulls()
            .onHost(Clock.host((call, clock) -> a -> {
                ZonedDateTime from = clock.read((Long) a[0]);
                ZonedDateTime to = clock.read((Long) a[1]);
                return from.isAfter(to) ? -monthsBetween(to, from) : monthsBetween(from, to);
            }))
            .onDevice(Clock.device(call -> Clock.reading(call, "v#r = months_between(clock, v#0, v#1);"), CUDA));

    public static final ScalarFunction UNTIL = named("until")
            .takes(Parameter.MOMENT, Parameter.MOMENT, Parameter.CONSTANT_STRING)
            .expandsTo((t, a) -> until(t, a.get(0), a.get(1), CalendarUnit.of(t, a.get(2))));

    private CalendarFunctions() {}

    private static long monthsBetween(ZonedDateTime early, ZonedDateTime late) {
        long months = ChronoUnit.MONTHS.between(YearMonth.from(early), YearMonth.from(late));
        return early.plusMonths(months).isAfter(late) ? months - 1 : months;
    }

    /** Days and longer units count on the clocks of the first timestamp's zone, and shorter ones count elapsed time. */
    private static Term until(TermBuilder t, Term start, Term end, CalendarUnit unit) {
        ValueType type = t.common(start, end);
        ValueType counted = unit.unit().isDateBased() ? Moments.withoutZone(type) : type;
        Term from = t.cast(t.cast(start, start.type().is(Kind.DATE) ? counted : type), counted);
        Term to = t.cast(t.cast(end, end.type().is(Kind.DATE) ? counted : type), counted);
        if (unit.months() > 0) {
            Term months = t.call(MONTHS_BETWEEN, ValueType.INT64, from, to);
            return unit.months() == 1 ? months : t.divide(months, Literal.of(unit.months()));
        }
        Duration tick = Moments.tick(type);
        long ticks = unit.length(t).dividedBy(tick);
        Term spans = t.call(SPANS_BETWEEN, ValueType.INT64, from, to, Literal.of(Math.max(ticks, 1)));
        return ticks > 0 ? spans : t.multiply(spans, Literal.of(tick.dividedBy(unit.length(t))));
    }
}
