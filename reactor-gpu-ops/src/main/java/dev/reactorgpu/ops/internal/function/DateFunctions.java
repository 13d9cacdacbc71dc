package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.time.LocalDate;
import java.time.temporal.IsoFields;
import java.util.function.ToIntFunction;
import org.apache.arrow.vector.types.TimeUnit;

/** Parts of dates and timestamps, as the clocks of their zone show them. */
public final class DateFunctions {
    public static final Primitive YEAR = datePart("year", LocalDate::getYear, "date_of(v#0).year");
    public static final Primitive MONTH = datePart("month", LocalDate::getMonthValue, "date_of(v#0).month");
    public static final Primitive DAY = datePart("day", LocalDate::getDayOfMonth, "date_of(v#0).day");

    public static final ScalarFunction QUARTER = named("quarter")
            .takes(Parameter.DATE)
            .expandsTo((t, a) ->
                    t.cast(t.divide(t.add(t.apply(MONTH, a.get(0)), Literal.of(2)), Literal.of(3)), ValueType.INT32));

    /** Monday is 1. */
    public static final Primitive DAY_OF_WEEK =
            datePart("day_of_week", date -> date.getDayOfWeek().getValue(), "calendar::day_of_week(v#0)");

    public static final Primitive DAY_OF_YEAR =
            datePart("day_of_year", LocalDate::getDayOfYear, "calendar::day_of_year(v#0)");
    public static final Primitive ISO_WEEK =
            datePart("iso_week", date -> date.get(IsoFields.WEEK_OF_WEEK_BASED_YEAR), "calendar::iso_week(v#0)");
    public static final Primitive ISO_YEAR =
            datePart("iso_year", date -> date.get(IsoFields.WEEK_BASED_YEAR), "calendar::iso_year(v#0)");

    public static final Primitive HOUR = timePart("hour", 3600, 24);
    public static final Primitive MINUTE = timePart("minute", 60, 60);
    public static final Primitive SECOND = timePart("second", 1, 60);

    private DateFunctions() {}

    private static Primitive datePart(String name, ToIntFunction<LocalDate> part, String cuda) {
        return named(name)
                .takes(Parameter.DATE)
                .returns(ValueType.INT32)
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> (long) part.applyAsInt(LocalDate.ofEpochDay((Long) a[0])))
                .onDevice(CudaForm.value(cuda, Clock.helpers()));
    }

    /** The part of the time of day that counts spans of {@code seconds} and starts again after {@code count} of them. */
    private static Primitive timePart(String name, int seconds, int count) {
        return named(name)
                .takes(Parameter.MOMENT)
                .resolvedBy((t, self, a) -> {
                    Term moment = a.get(0);
                    if (!moment.type().is(Kind.TIMESTAMP)) {
                        throw t.error(moment + " is " + moment.type() + ", but a timestamp is needed");
                    }
                    return t.call(self, ValueType.INT32, t.cast(moment, Moments.timestamp(TimeUnit.SECOND, null)));
                })
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> Math.floorMod((Long) a[0], Moments.SECONDS_IN_DAY) / seconds % count)
                .onDevice(CudaForm.value(
                        "(int) calendar::floor_mod(v#0, calendar::DAY) / " + seconds + " % " + count, Clock.helpers()));
    }
}
