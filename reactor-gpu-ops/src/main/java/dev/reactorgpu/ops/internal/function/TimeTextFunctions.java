package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.function.Function;
import org.apache.arrow.vector.types.TimeUnit;

/** Dates and timestamps to and from text. */
public final class TimeTextFunctions {
    private static final String NAMES = Program.source(TimeTextFunctions.class, "names.cu");
    private static final String STRFTIME = Program.source(TimeTextFunctions.class, "strftime.cu");
    private static final String STRPTIME = Program.source(TimeTextFunctions.class, "strptime.cu");

    public static final Primitive FORMAT = named("format", "strftime")
            .takes(Parameter.MOMENT, Parameter.CONSTANT_STRING)
            .resolvedBy((t, self, a) -> format(
                    t,
                    a.get(0),
                    t.parse(TimePattern::of, a.get(1))
                            .forFormatting(Moments.zone(a.get(0).type()))
                            .text()))
            .spelledBy(Zones::spell)
            .failsWhen(call -> Clock.exceedsCalendar(call.argument(0).type()))
            .propagatesNulls()
            .onHost(Clock.host((call, clock) -> a -> TimeFormatter.format(clock.read((Long) a[0]), (String) a[1])))
            .onDevice(CudaForm.writing(
                    call -> Clock.reading(call, "calendar::format(w#r, clock, v#0, v#1);"),
                    Clock.helpers(NAMES, STRFTIME)));

    /** The cast from text. */
    public static final Primitive PARSE_ISO = parser(
            "parse_iso",
            call -> "yyyy-mm-dd with an optional time and offset, such as 2024-03-31 14:30:00.25+02:00",
            a -> TimeParser.parseIso((String) a[0]),
            "calendar::parse_iso(v#0)");

    public static final Primitive PARSE = parser(
            "parse",
            call -> "the pattern " + Fault.quote(call.constant(1)),
            a -> TimeParser.parse((String) a[0], (String) a[1]),
            "calendar::parse_pattern(v#0, v#1)");

    public static final ScalarFunction PARSE_DATE = parsing("parse_date", pattern -> ValueType.DATE);
    public static final ScalarFunction PARSE_TIMESTAMP = parsing("parse_timestamp", TimeTextFunctions::timestampFor);
    public static final ScalarFunction TRY_PARSE_DATE = trying("try_parse_date", PARSE_DATE);
    public static final ScalarFunction TRY_PARSE_TIMESTAMP = trying("try_parse_timestamp", PARSE_TIMESTAMP);

    private TimeTextFunctions() {}

    /** The cast to text. */
    static Term formatIso(TermBuilder t, Term timestamp) {
        return format(t, timestamp, TimePattern.ISO + (Moments.isZoned(timestamp.type()) ? "%z" : ""));
    }

    private static Term format(TermBuilder t, Term moment, String pattern) {
        return t.call(FORMAT, ValueType.STRING, Zones.withTable(t, moment.type(), moment, Literal.of(pattern)));
    }

    private static ValueType timestampFor(TimePattern pattern) {
        return Moments.timestamp(
                pattern.has("n") ? TimeUnit.NANOSECOND : TimeUnit.MICROSECOND,
                pattern.has("z") || pattern.has("Z") ? "UTC" : null);
    }

    private static ScalarFunction parsing(String name, Function<TimePattern, ValueType> type) {
        return named(name).takes(Parameter.STRING, Parameter.CONSTANT_STRING).expandsTo((t, a) -> {
            TimePattern pattern = t.parse(text -> TimePattern.of(text).forParsing(), a.get(1));
            return t.call(PARSE, type.apply(pattern), a.get(0), Literal.of(pattern.text()));
        });
    }

    private static ScalarFunction trying(String name, ScalarFunction parsing) {
        return named(name)
                .takes(Parameter.STRING, Parameter.CONSTANT_STRING)
                .expandsTo((t, a) -> CastFunctions.orNull(t, a.get(0), parsing.resolve(t, a)));
    }

    /** Only nanoseconds cannot hold all years of four digits. */
    private static String range(ValueType type) {
        return Moments.tick(type).toNanos() == 1 ? ", between 1677 and 2262" : "";
    }

    /** Text is bad if it does not fit the form, or the result's range. */
    private static Primitive parser(
            String name, Function<Term.Call, String> form, Function<Object[], TimeParser.Parsed> host, String device) {
        return FunctionBuilder.internal(name)
                .spelledBy(Zones::spell)
                .explainedBy((call, values) -> CastFunctions.expecting(type -> form.apply(call) + range(type))
                        .of(call, values))
                .failsWhen(call -> true)
                .propagatesNulls()
                .onHost(call -> {
                    Clock clock = new Clock(call.type());
                    boolean isZoned = Moments.isZoned(call.type());
                    return a -> {
                        try {
                            return clock.store(instant(host.apply(a), clock, isZoned));
                        } catch (DateTimeException | ArithmeticException e) {
                            throw Fault.BAD_TEXT.in(call, a);
                        }
                    };
                })
                .onDevice(Clock.device(
                        call -> "if (!n#r && !e#r) { const calendar::Clock clock = " + Clock.onDevice(call, call.type())
                                + "; i128 x = parsed_value(clock, " + Moments.isZoned(call.type()) + ", " + device
                                + "); v#r = x; if (!calendar::fits(clock, x)) #BAD_TEXT }",
                        NAMES,
                        STRPTIME));
    }

    /** A clock without a zone takes the time as it is written. */
    private static Instant instant(TimeParser.Parsed parsed, Clock clock, boolean isZoned) {
        return isZoned && parsed.offset() != null
                ? parsed.local().toInstant(ZoneOffset.UTC).minusSeconds(parsed.offset())
                : clock.laterInstant(parsed.local());
    }
}
