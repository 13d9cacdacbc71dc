package dev.reactorgpu.ops.internal.function;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HexFormat;
import org.apache.commons.codec.digest.MurmurHash3;

/** The operations from which Apache Iceberg's partition transforms are built. Tables store their results, so they must never change. */
public final class PartitionFunctions {
    private static final String CUDA = Program.source(PartitionFunctions.class, "partitions.cu");

    /** The 32-bit Murmur3 hash of an int64's eight bytes, a decimal's fewest bytes or a text's bytes, without its sign and modulo a constant. */
    public static final Primitive HASH_BUCKET = FunctionBuilder.internal("hash_bucket")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a ->
                    (MurmurHash3.hash32x86(bytesOf(a[0], call.argument(0).type())) & Integer.MAX_VALUE) % (Long) a[1])
            .onDevice(CudaForm.statements(
                    call -> "v#r = (murmur_"
                            + switch (call.argument(0).type().kind()) {
                                case STRING, BINARY -> "text";
                                case DECIMAL -> "decimal";
                                default -> "word";
                            }
                            + "(v#0) & 0x7FFFFFFF) % v#1;",
                    CUDA));

    /** Rounds an integer, or a decimal's digits, down to a multiple of a positive constant. Below its type's least value, an integer wraps. */
    public static final Primitive FLOOR_MULTIPLE = FunctionBuilder.internal("floor_multiple")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                BigInteger digits = Values.exact(a[0]).unscaledValue();
                BigInteger rounded = digits.subtract(digits.mod(BigInteger.valueOf((Long) a[1])));
                if (call.type().is(Kind.DECIMAL)) {
                    return new BigDecimal(rounded, call.type().scale());
                }
                return call.type().width() == Integer.BYTES ? (long) rounded.intValue() : rounded.longValue();
            })
            .onDevice(CudaForm.statements(
                    call -> "v#r = " + (call.type().equals(ValueType.INT32) ? "(int) " : "")
                            + "floor_multiple(v#0, v#1);",
                    CUDA));

    /** At most so many of a value's first bytes, in hexadecimal. */
    public static final Primitive HEX_PREFIX = FunctionBuilder.internal("hex_prefix")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                byte[] bytes = ((String) a[0]).getBytes(ISO_8859_1);
                return HexFormat.of().formatHex(bytes, 0, (int) Math.min(bytes.length, (Long) a[1]));
            })
            .onDevice(CudaForm.writing(call -> "put_hex(w#r, v#0, v#1);", CUDA));

    private PartitionFunctions() {}

    private static byte[] bytesOf(Object value, ValueType type) {
        return switch (type.kind()) {
            case STRING -> ((String) value).getBytes(UTF_8);
            case BINARY -> ((String) value).getBytes(ISO_8859_1);
            case DECIMAL -> ((BigDecimal) value).unscaledValue().toByteArray();
            default ->
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong((Long) value)
                        .array();
        };
    }
}
