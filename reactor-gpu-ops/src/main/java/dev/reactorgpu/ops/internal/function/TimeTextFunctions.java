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
    private static final String BY_PATTERN = "calendar::parse_pattern(v#0, v#1)";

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
            FunctionBuilder.internal("parse_iso")
                    .explainedBy(misfit(call ->
                            "2024-03-31 14:30:00.25+02:00, where all after the date or the minutes is optional")),
            true,
            a -> TimeParser.parseIso((String) a[0]),
            "calendar::parse_iso(v#0)");

    public static final Primitive PARSE = parser(
            FunctionBuilder.internal("parse").explainedBy(misfit(call -> Fault.quote(call.constant(1)))),
            true,
            TimeTextFunctions::byPattern,
            BY_PATTERN);

    public static final Primitive TRY_PARSE =
            parser(FunctionBuilder.internal("try_parse"), false, TimeTextFunctions::byPattern, BY_PATTERN);

    public static final ScalarFunction PARSE_DATE = parsing("parse_date", PARSE, pattern -> ValueType.DATE);
    public static final ScalarFunction TRY_PARSE_DATE = parsing("try_parse_date", TRY_PARSE, pattern -> ValueType.DATE);
    public static final ScalarFunction PARSE_TIMESTAMP =
            parsing("parse_timestamp", PARSE, TimeTextFunctions::timestampFor);
    public static final ScalarFunction TRY_PARSE_TIMESTAMP =
            parsing("try_parse_timestamp", TRY_PARSE, TimeTextFunctions::timestampFor);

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

    private static ScalarFunction parsing(String name, Primitive parser, Function<TimePattern, ValueType> type) {
        return named(name).takes(Parameter.STRING, Parameter.CONSTANT_STRING).expandsTo((t, a) -> {
            TimePattern pattern = t.parse(text -> TimePattern.of(text).forParsing(), a.get(1));
            return t.call(parser, type.apply(pattern), a.get(0), Literal.of(pattern.text()));
        });
    }

    private static TimeParser.Parsed byPattern(Object[] arguments) {
        return TimeParser.parse((String) arguments[0], (String) arguments[1]);
    }

    private static FunctionBuilder.Explanation misfit(Function<Term.Call, String> form) {
        return (call, values) -> Fault.quote(values.apply(0)) + " does not spell a value of " + call.type()
                + (Moments.tick(call.type()).toNanos() == 1 ? ", which lies between 1677 and 2262," : "")
                + " in the form " + form.apply(call);
    }

    /** Text that does not fit the form or the result's range is a fault if {@code fails}, and otherwise null. */
    private static Primitive parser(
            FunctionBuilder.Resolved head, boolean fails, Function<Object[], TimeParser.Parsed> host, String device) {
        return head.spelledBy(Zones::spell)
                .failsWhen(call -> fails)
                .propagatesNulls()
                .onHost(call -> {
                    Clock clock = new Clock(call.type());
                    boolean isZoned = Moments.isZoned(call.type());
                    return a -> {
                        try {
                            return clock.store(instant(host.apply(a), clock, isZoned));
                        } catch (DateTimeException | ArithmeticException e) {
                            if (fails) {
                                throw Fault.BAD_TEXT.in(call, a);
                            }
                            return null;
                        }
                    };
                })
                .onDevice(Clock.device(
                        call -> "if (!n#r && !e#r) { const calendar::Clock clock = " + Clock.onDevice(call, call.type())
                                + "; i128 x = parsed_value(clock, " + Moments.isZoned(call.type()) + ", " + device
                                + "); v#r = x; if (!calendar::fits(clock, x)) " + (fails ? "#BAD_TEXT" : "n#r = true;")
                                + " }",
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
