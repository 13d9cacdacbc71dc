package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.time.Duration;
import org.apache.arrow.vector.types.TimeUnit;

/** Timestamps into and out of zones, and to and from counts since 1970. */
public final class ZoneFunctions {
    public static final ScalarFunction AT_ZONE = named("at_zone")
            .takes(Parameter.ANY, Parameter.CONSTANT_STRING)
            .expandsTo((t, a) -> {
                if (Moments.isMoment(a.get(0).type())
                        && !Moments.isZoned(a.get(0).type())) {
                    throw t.error(a.get(0) + " is " + a.get(0).type()
                            + ", which has no time zone. Say with assumeZone whose clocks it is from");
                }
                return inZone(t, a.get(0), a.get(1));
            });

    public static final ScalarFunction ASSUME_ZONE = named("assume_zone")
            .takes(Parameter.MOMENT, Parameter.CONSTANT_STRING)
            .expandsTo((t, a) -> {
                if (Moments.isZoned(a.get(0).type())) {
                    throw t.error(a.get(0) + " is " + a.get(0).type()
                            + ", which has a time zone already. Use atZone to keep the instant, or withoutZone first");
                }
                return inZone(t, a.get(0), a.get(1));
            });

    public static final ScalarFunction WITHOUT_ZONE = named("without_zone")
            .takes(Parameter.MOMENT)
            .expandsTo((t, a) -> t.cast(a.get(0), Moments.withoutZone(a.get(0).type())));

    /** By a positive constant. */
    public static final Primitive FLOOR_DIVIDE = FunctionBuilder.internal("floor_divide")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> Math.floorDiv((Long) a[0], (Long) a[1]))
            .onDevice(CudaForm.value("floor_div(v#0, v#1)", Moments.CALENDAR_CUDA));

    /** It also counts the units of a duration. */
    public static final ScalarFunction TO_EPOCH = named("to_epoch")
            .takes(Parameter.ANY, Parameter.CONSTANT_STRING)
            .expandsTo((t, a) -> {
                Term value = Moments.isDuration(a.get(0).type()) ? a.get(0) : Moments.require(t, a.get(0));
                Literal length = Durations.literal(CalendarUnit.of(t, a.get(1)).length(t));
                TimeUnit unit = Moments.unit(length.type());
                Term count = Moments.stored(
                        t,
                        t.cast(
                                value,
                                value.type().is(Kind.DATE)
                                        ? Moments.timestamp(unit, null)
                                        : Moments.inUnit(value.type(), unit)));
                long divisor = (Long) t.constant(length);
                return divisor == 1 ? count : t.call(FLOOR_DIVIDE, ValueType.INT64, count, Literal.of(divisor));
            });

    /** A fraction is rounded to the result's unit. */
    public static final ScalarFunction FROM_EPOCH = named("from_epoch")
            .takes(Parameter.NUMBER, Parameter.CONSTANT_STRING)
            .expandsTo((t, a) -> {
                Duration length = CalendarUnit.of(t, a.get(1)).length(t);
                ValueType type =
                        Moments.timestamp(length.toNanos() == 1 ? TimeUnit.NANOSECOND : TimeUnit.MICROSECOND, "UTC");
                return Moments.fromStored(
                        t, t.multiply(a.get(0), Literal.of(length.dividedBy(Moments.tick(type)))), type);
            });

    private ZoneFunctions() {}

    /** The term that has the same instants, without the calls that only give them another zone. */
    public static Term withoutZoneChanges(Term term) {
        return term instanceof Term.Call call
                        && call.is(CastFunctions.RETYPE)
                        && Moments.isZoned(call.type())
                        && Moments.isZoned(call.argument(0).type())
                ? withoutZoneChanges(call.argument(0))
                : term;
    }

    private static Term inZone(TermBuilder t, Term value, Term zone) {
        Term moment = Moments.require(t, value);
        TimeUnit unit = moment.type().is(Kind.DATE) ? TimeUnit.MICROSECOND : Moments.unit(moment.type());
        return t.cast(moment, Moments.timestamp(unit, Zones.name(Zones.find(t, (String) t.constant(zone)))));
    }
}
