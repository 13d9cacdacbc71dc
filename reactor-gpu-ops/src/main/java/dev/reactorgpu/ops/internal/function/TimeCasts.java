package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Casts between units and zones, and between timestamps and text. Each is one call on its operand. */
public final class TimeCasts {
    /** Changes only the unit, and rounds down. */
    public static final Primitive RESCALE = FunctionBuilder.internal("rescale")
            .showingType()
            .failsWhen(TimeCasts::canOverflow)
            .propagatesNulls()
            .onHost(call -> {
                long have = Moments.unitsInDay(call.argument(0).type());
                long want = Moments.unitsInDay(call.type());
                Function<BigDecimal, @Nullable Object> fit = ExactNumbers.fittingOrNull(call);
                return a -> {
                    Object fitted = fit.apply(
                            want > have
                                    ? BigDecimal.valueOf((Long) a[0]).multiply(BigDecimal.valueOf(want / have))
                                    : BigDecimal.valueOf(Math.floorDiv((Long) a[0], have / want)));
                    if (fitted == null) {
                        throw Fault.DOES_NOT_FIT.in(call, a);
                    }
                    return fitted;
                };
            })
            .onDevice(CudaForm.statements(TimeCasts::rescaleOnDevice, Moments.CALENDAR_CUDA));

    /** What the clocks of the timestamp's zone show, as a date or a timestamp without a zone. */
    public static final Primitive TO_LOCAL = FunctionBuilder.internal("to_local")
            .spelledBy(Zones::spell)
            .failsWhen(TimeCasts::canOverflow)
            .propagatesNulls()
            .onHost(Clock.host((call, clock) -> {
                Clock target = new Clock(call.type());
                return a ->
                        target.store(clock.read((Long) a[0]).toLocalDateTime().toInstant(ZoneOffset.UTC));
            }))
            .onDevice(Clock.device(call -> Clock.storing(call, "join(target, to_local(clock, split(clock, v#0)))")));

    /** The opposite. A date gives the first instant of its day. */
    public static final Primitive FROM_LOCAL = FunctionBuilder.internal("from_local")
            .spelledBy(Zones::spell)
            .failsWhen(TimeCasts::canOverflow)
            .propagatesNulls()
            .onHost(Clock.host((call, clock) -> {
                Clock target = new Clock(call.type());
                boolean isDate = call.argument(0).type().is(Kind.DATE);
                return a -> {
                    LocalDateTime local = clock.read((Long) a[0]).toLocalDateTime();
                    return target.store(isDate ? target.startInstant(local, null) : target.laterInstant(local));
                };
            }))
            .onDevice(Clock.device(call -> Clock.storing(
                    call,
                    call.argument(0).type().is(Kind.DATE)
                            ? "join(target, start_instant(target, split(clock, v#0), calendar::NO_OFFSET))"
                            : "join(target, later_instant(target, split(clock, v#0)))")));

    private TimeCasts() {}

    static boolean exists(ValueType from, ValueType to) {
        return Moments.areAlike(from, to)
                || (from.is(Kind.STRING) && to.is(Kind.TIMESTAMP))
                || (from.is(Kind.TIMESTAMP) && to.is(Kind.STRING));
    }

    static Term cast(TermBuilder t, Term value, ValueType to) {
        ValueType from = value.type();
        if (from.is(Kind.STRING)) {
            return t.call(TimeTextFunctions.PARSE_ISO, to, Zones.withTable(t, to, value));
        } else if (to.is(Kind.STRING)) {
            return TimeTextFunctions.formatIso(t, value);
        } else if (!Moments.isZoned(to) && !Zones.isUtc(t, from)) {
            return t.call(TO_LOCAL, to, Zones.withTable(t, from, value));
        } else if (!Moments.isZoned(from) && !Zones.isUtc(t, to)) {
            return t.call(FROM_LOCAL, to, Zones.withTable(t, to, value));
        }
        return t.call(Moments.unitsInDay(from) == Moments.unitsInDay(to) ? CastFunctions.RETYPE : RESCALE, to, value);
    }

    /** A coarser unit has room for any offset. A date holds the days of microseconds, but not those of milliseconds. */
    private static boolean canOverflow(Term.Call call) {
        ValueType from = call.argument(0).type();
        return Moments.unitsInDay(call.type()) >= Moments.unitsInDay(from)
                || (call.type().is(Kind.DATE) && Long.MAX_VALUE / Moments.unitsInDay(from) >= Integer.MAX_VALUE);
    }

    private static String rescaleOnDevice(Term.Call call) {
        long have = Moments.unitsInDay(call.argument(0).type());
        long want = Moments.unitsInDay(call.type());
        return ExactNumbers.fitted(
                want > have ? "(i128) v#0 * " + want / have + "LL" : "floor_div(v#0, " + have / want + "LL)",
                call,
                Fault.DOES_NOT_FIT);
    }
}
