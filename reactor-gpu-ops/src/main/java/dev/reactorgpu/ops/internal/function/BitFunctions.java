package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.function.LongBinaryOperator;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Operations on the bits of integers, in two's complement. Here alone a uint64 stays one. */
public final class BitFunctions {
    private static final ValueType UINT64 = ValueType.of(new ArrowType.Int(Long.SIZE, false));

    public static final Primitive BIT_AND = pairwise("bit_and", (a, b) -> a & b, "v#0 & v#1");
    public static final Primitive BIT_OR = pairwise("bit_or", (a, b) -> a | b, "v#0 | v#1");
    public static final Primitive BIT_XOR = pairwise("bit_xor", (a, b) -> a ^ b, "v#0 ^ v#1");

    public static final Primitive BIT_NOT = named("bit_not")
            .takes(Parameter.INTEGER)
            .resolvedBy((t, self, a) -> t.call(self, a.get(0).type(), a.get(0)))
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                long ones = ones(call.type());
                return a -> (Long) a[0] ^ ones;
            })
            .onDevice(CudaForm.statements(call -> "v#r = v#0 ^ " + ones(call.type()) + "LL;"));

    /** Of the bits that the argument's type has. */
    public static final Primitive BIT_COUNT = named("bit_count")
            .takes(Parameter.INTEGER)
            .returns(ValueType.INT32)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                int spare = spareBits(call.argument(0).type());
                return a -> (long) Long.bitCount((Long) a[0] << spare);
            })
            .onDevice(CudaForm.statements(call ->
                    "v#r = __popcll((u64) v#0 << " + spareBits(call.argument(0).type()) + ");"));

    /** As in DuckDB, it refuses negative numbers and loses no bit. */
    public static final Primitive SHIFT_LEFT = shift("shift_left")
            .explainedBy((call, values) -> Fault.quote(values.apply(0), call.type()) + " cannot be shifted left by "
                    + values.apply(1) + ", since neither may be negative")
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(call -> {
                int signBits = signBits(call);
                return a -> {
                    long value = (Long) a[0];
                    long count = (Long) a[1];
                    if (count < 0 || (signBits > 0 && value < 0)) {
                        throw Fault.BAD_VALUE.in(call, a);
                    } else if (value != 0 && count > Long.numberOfLeadingZeros(value) - signBits) {
                        throw Fault.OVERFLOW.in(call);
                    }
                    return value << count;
                };
            })
            .onDevice(CudaForm.statements(call -> """
                    if (v#1 < 0 || (SIGN_BITS && v#0 < 0)) #BAD_VALUE
                    if (v#0 != 0 && v#1 > __clzll(v#0) - SIGN_BITS) #OVERFLOW
                    v#r = (u64) v#0 << (v#1 & 63);""".replace("SIGN_BITS", String.valueOf(signBits(call)))));

    /** Keeps the sign. As in DuckDB, a count that is negative or leaves no bit gives 0. */
    public static final Primitive SHIFT_RIGHT = shift("shift_right")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                boolean unsigned = call.type().isUnsigned();
                return a -> {
                    long value = (Long) a[0];
                    long count = (Long) a[1];
                    return count < 0 || count >= Long.SIZE ? 0 : unsigned ? value >>> count : value >> count;
                };
            })
            .onDevice(CudaForm.statements(call ->
                    "v#r = (u64) v#1 > 63 ? 0 : " + (call.type().isUnsigned() ? "(u64) " : "") + "v#0 >> v#1;"));

    private BitFunctions() {}

    private static Primitive pairwise(String name, LongBinaryOperator host, String cuda) {
        return named(name)
                .takes(Parameter.INTEGER, Parameter.INTEGER)
                .resolvedBy((t, self, a) -> {
                    ValueType type = a.stream().anyMatch(side -> side.type().equals(UINT64))
                            ? UINT64
                            : t.common(a.get(0), a.get(1));
                    return t.call(self, type, t.cast(a.get(0), type), t.cast(a.get(1), type));
                })
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> host.applyAsLong((Long) a[0], (Long) a[1]))
                .onDevice(CudaForm.value(cuda));
    }

    /** Like arithmetic, a shift works on 64 bits. */
    private static FunctionBuilder.Resolved shift(String name) {
        return named(name).takes(Parameter.INTEGER, Parameter.INT64).resolvedBy((t, self, a) -> {
            ValueType type = a.get(0).type().equals(UINT64) ? UINT64 : ValueType.INT64;
            return t.call(self, type, t.cast(a.get(0), type), a.get(1));
        });
    }

    private static int signBits(Term.Call call) {
        return call.type().isUnsigned() ? 0 : 1;
    }

    private static int spareBits(ValueType type) {
        return Long.SIZE - Byte.SIZE * type.width();
    }

    /** The value of the type that has all its bits set. */
    private static long ones(ValueType type) {
        return type.isUnsigned() ? -1L >>> spareBits(type) : -1L;
    }
}
