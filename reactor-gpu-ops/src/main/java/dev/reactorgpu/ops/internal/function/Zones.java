package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;

/**
 * The JVM's time zones, as tables for {@code clock.cu}. A table is an operation's last argument, so all zones share one kernel.
 *
 * <p>Its first word is the second from which the calendar is taken back by multiples of 400 years, after which it repeats. Each further
 * word has the second of a transition above 20 bits for the new offset. The first of those only gives the earliest offset.
 */
public final class Zones {
    private static final int CYCLE_YEARS = 400;
    private static final int OFFSET_BITS = 20;
    private static final Instant BEFORE_ALL = Instant.ofEpochSecond(-1L << 40);
    private static final ValueType TABLE = ValueType.of(ArrowType.Binary.INSTANCE);
    private static final Map<ZoneId, Literal> TABLES = new ConcurrentHashMap<>();

    private Zones() {}

    /** The zone whose clocks count a type's values. A date, and a timestamp without a zone, count as UTC does. */
    static ZoneId of(ValueType type) {
        String name = Moments.zone(type);
        return name == null ? ZoneOffset.UTC : ZoneId.of(name).normalized();
    }

    /** The zone as Arrow spells it: a region, or an offset such as {@code +02:00}. */
    public static String name(ZoneId zone) {
        return zone.normalized().equals(ZoneOffset.UTC)
                ? "UTC"
                : zone.normalized().getId();
    }

    static boolean isUtc(TermBuilder t, ValueType type) {
        String name = Moments.zone(type);
        return name == null || find(t, name).equals(ZoneOffset.UTC);
    }

    /** The arguments of an operation in a type's zone. UTC needs no table. */
    static Term[] withTable(TermBuilder t, ValueType type, Term... arguments) {
        return isUtc(t, type)
                ? arguments
                : Stream.concat(Stream.of(arguments), Stream.of(TABLES.computeIfAbsent(of(type), Zones::table)))
                        .toArray(Term[]::new);
    }

    /** A CUDA expression for the call's table. */
    static String tableIn(Term.Call call) {
        int last = call.arguments().size() - 1;
        return call.argument(last).type().equals(TABLE) ? "v#" + last : "Text{}";
    }

    /** Plans show the zone in the result's type or in an argument's, and not its table. */
    static String spell(Term.Call call) {
        return call.arguments().stream()
                .filter(argument -> !argument.type().equals(TABLE))
                .map(Term::toString)
                .collect(Collectors.joining(", ", call.operation().name() + "(", " as " + call.type() + ")"));
    }

    static ZoneId find(TermBuilder t, String name) {
        try {
            return ZoneId.of(name).normalized();
        } catch (DateTimeException e) {
            throw t.error("the JVM knows no time zone \"" + name + "\". Choose one with atZone");
        }
    }

    private static Literal table(ZoneId zone) {
        ZoneRules rules = zone.getRules();
        // Only the recurring rules apply after the last listed transition.
        int lastYear = rules.getTransitions().stream()
                .mapToInt(transition -> transition.getDateTimeAfter().getYear())
                .reduce(0, Math::max);
        OffsetDateTime repeats =
                LocalDate.of(lastYear + 2 + CYCLE_YEARS, 1, 1).atStartOfDay().atOffset(ZoneOffset.UTC);
        Instant end = repeats.plusYears(1).toInstant();
        List<Long> words = new ArrayList<>(List.of(
                rules.getTransitionRules().isEmpty() ? Long.MAX_VALUE : repeats.toEpochSecond(),
                entry(BEFORE_ALL, rules.getOffset(BEFORE_ALL))));
        for (ZoneOffsetTransition next = rules.nextTransition(BEFORE_ALL);
                next != null && next.getInstant().isBefore(end);
                next = rules.nextTransition(next.getInstant())) {
            words.add(entry(next.getInstant(), next.getOffsetAfter()));
        }
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * words.size()).order(ByteOrder.LITTLE_ENDIAN);
        words.forEach(bytes::putLong);
        return new Literal(new String(bytes.array(), StandardCharsets.ISO_8859_1), TABLE);
    }

    private static long entry(Instant start, ZoneOffset offset) {
        return (start.getEpochSecond() << OFFSET_BITS) + (1 << (OFFSET_BITS - 1)) + offset.getTotalSeconds();
    }
}
