package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.XxHash64;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** XXH64 of a value's byte form. Users store these hashes, so the forms, which the manual lists, must never change. */
public final class HashFunctions {
    /** Takes a comparable value and an int64 seed. */
    public static final Primitive SEEDED_HASH = FunctionBuilder.internal("xxh64")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                Function<Object, byte[]> form = byteForm(call.argument(0).type());
                return a -> XxHash64.of(form.apply(a[0]), (Long) a[1]);
            })
            .onDevice(CudaForm.statements(
                    call -> "v#r = " + onDevice(call.argument(0).type()) + ";",
                    Program.source(HashFunctions.class, "hash.cu")));

    public static final ScalarFunction HASH =
            named("hash").takes(Parameter.COMPARABLE).expandsTo((t, a) -> hash(t, a.get(0), Literal.of(0)));

    /** Stands for a null's hash in a row. Any number will do that is not the hash of a common value. */
    private static final Literal NULL_HASH = Literal.of(0);

    private HashFunctions() {}

    /** Null where the value is. The seed is an int64. */
    public static Term hash(TermBuilder t, Term value, Term seed) {
        return t.call(SEEDED_HASH, ValueType.INT64, t.comparable(value), seed);
    }

    /** One hash of several values in their order. It is never null, unless the seed is. */
    public static Term hashRow(TermBuilder t, List<? extends Term> values, Term seed) {
        return hash(t, combined(t, values), seed);
    }

    /** By halves, so that the term stays shallow for thousands of columns. */
    private static Term combined(TermBuilder t, List<? extends Term> values) {
        int half = values.size() / 2;
        if (half == 0) {
            return values.isEmpty() ? NULL_HASH : t.coalesce(t.apply(HASH, values.get(0)), NULL_HASH);
        }
        return hash(t, combined(t, values.subList(half, values.size())), combined(t, values.subList(0, half)));
    }

    private static Function<Object, byte[]> byteForm(ValueType type) {
        return switch (type.kind()) {
            case STRING -> value -> ((String) value).getBytes(UTF_8);
            case BINARY -> value -> ((String) value).getBytes(ISO_8859_1);
            case BOOL -> value -> words((Boolean) value ? 1 : 0);
            case FLOAT -> value -> floatForm((Double) value);
            case DECIMAL -> value -> decimalForm((BigDecimal) value);
            case DATE, TIMESTAMP, TICKS -> {
                long unit = nanosInUnit(type);
                yield value -> words((Long) value * unit, Math.multiplyHigh((Long) value, unit));
            }
            default -> value -> words((Long) value);
        };
    }

    private static String onDevice(ValueType type) {
        return switch (type.kind()) {
            case STRING, BINARY -> "hash_text(v#0, v#1)";
            case FLOAT -> "hash_float(v#0, v#1)";
            case DECIMAL -> "hash_decimal(v#0, " + type.scale() + ", v#1)";
            case DATE, TIMESTAMP, TICKS -> "hash_wide((i128) v#0 * " + nanosInUnit(type) + "LL, v#1)";
            default -> "hash_word(v#0, v#1)";
        };
    }

    private static byte[] floatForm(double value) {
        boolean whole = value == Math.floor(value) && value >= -0x1p63 && value < 0x1p63;
        return words(whole ? (long) value : Double.doubleToLongBits(value));
    }

    private static byte[] decimalForm(BigDecimal value) {
        BigDecimal shortest =
                value.setScale(Math.max(0, value.stripTrailingZeros().scale()));
        long low = shortest.unscaledValue().longValue();
        return shortest.scale() == 0 && shortest.unscaledValue().bitLength() < Long.SIZE
                ? words(low)
                : words(low, shortest.unscaledValue().shiftRight(Long.SIZE).longValue(), shortest.scale());
    }

    private static byte[] words(long... words) {
        ByteBuffer bytes = ByteBuffer.allocate(Long.BYTES * words.length).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asLongBuffer().put(words);
        return bytes.array();
    }

    private static long nanosInUnit(ValueType type) {
        if (type.arrow() instanceof ArrowType.Date date) {
            return (date.getUnit() == DateUnit.DAY ? Duration.ofDays(1) : Duration.ofMillis(1)).toNanos();
        }
        TimeUnit unit = type.arrow() instanceof ArrowType.Timestamp timestamp
                ? timestamp.getUnit()
                : type.arrow() instanceof ArrowType.Time time
                        ? time.getUnit()
                        : ((ArrowType.Duration) type.arrow()).getUnit();
        return Duration.ofSeconds(1).toNanos() / Types.unitsPerSecond(unit);
    }
}
