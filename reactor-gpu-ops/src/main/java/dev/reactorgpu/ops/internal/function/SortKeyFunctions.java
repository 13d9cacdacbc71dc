package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Packs several sort keys into bytes that compare as the keys do, so that one minimum finds the first row. */
public final class SortKeyFunctions {
    private static final ValueType BYTES = ValueType.of(ArrowType.Binary.INSTANCE);

    /**
     * Takes three arguments for each key: a byte that places nulls, a value that is neither null nor a float, and 255 to descend or else 0.
     * A number is written from its highest byte on, with the sign flipped. Text has 255 after each zero, and two zeros at its end.
     */
    public static final Primitive SORT_KEY = FunctionBuilder.internal("sort_key")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> pack(call, a))
            .onDevice(CudaForm.writing(
                    call -> IntStream.iterate(0, i -> i < call.arguments().size(), i -> i + 3)
                            .mapToObj(i -> "put(w#r, (u8) v#" + i + "); put_key(w#r, v#" + (i + 1) + ", "
                                    + width(call.argument(i + 1).type()) + ", (u8) v#" + (i + 2) + ");")
                            .collect(Collectors.joining("\n")),
                    """
                    HELPER void put_key(Writer& out, i128 number, int width, u8 flip) {
                        for (int i = width - 1; i >= 0; i--) put(out, (u8) ((u8) (number >> 8 * i) ^ (i == width - 1 ? 128 : 0) ^ flip));
                    }

                    HELPER void put_key(Writer& out, Text text, int, u8 flip) {
                        for (int i = 0; i < text.size; i++) {
                            put(out, (u8) (text.bytes[i] ^ flip));
                            if (text.bytes[i] == 0) put(out, (u8) ~flip);
                        }
                        put(out, flip);
                        put(out, flip);
                    }
                    """));

    private SortKeyFunctions() {}

    /** The keys are comparable, and floats among them are canonical. The result is never null. */
    static Term packed(TermBuilder t, List<Term> keys, List<SortOrder> orders) {
        List<Term> arguments = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            Term key = keys.get(i);
            SortOrder order = orders.get(i);
            Term exact = switch (key.type().kind()) {
                case FLOAT -> t.call(FloatKeyFunctions.FLOAT_ORDER, ValueType.INT64, key);
                case BOOL, NULL -> t.cast(key, ValueType.INT32);
                default -> key;
            };
            Object any = switch (exact.type().kind()) {
                case STRING, BINARY -> "";
                case DECIMAL -> BigDecimal.valueOf(0, exact.type().scale());
                default -> 0L;
            };
            arguments.add(t.choose(t.isNull(key), Literal.of(order.nullsFirst() ? 0 : 2), Literal.of(1)));
            arguments.add(t.coalesce(exact, new Literal(any, exact.type())));
            arguments.add(Literal.of(order.descending() ? 255 : 0));
        }
        return t.call(SORT_KEY, BYTES, arguments.toArray(Term[]::new));
    }

    private static int width(ValueType number) {
        return number.isUnsigned() ? Long.BYTES : number.width();
    }

    private static String pack(Term.Call call, Object[] a) {
        StringBuilder bytes = new StringBuilder();
        for (int i = 0; i < a.length; i += 3) {
            ValueType type = call.argument(i + 1).type();
            int flip = ((Long) a[i + 2]).intValue();
            bytes.append((char) ((Long) a[i]).intValue());
            if (a[i + 1] instanceof String text) {
                for (byte symbol :
                        text.getBytes(type.is(Kind.STRING) ? StandardCharsets.UTF_8 : StandardCharsets.ISO_8859_1)) {
                    bytes.append((char) ((symbol & 255) ^ flip));
                    if (symbol == 0) {
                        bytes.append((char) (255 ^ flip));
                    }
                }
                bytes.append((char) flip).append((char) flip);
            } else {
                BigInteger number = Values.exact(a[i + 1]).unscaledValue();
                for (int at = width(type) - 1; at >= 0; at--) {
                    bytes.append((char)
                            ((number.shiftRight(8 * at).intValue() & 255) ^ (at == width(type) - 1 ? 128 : 0) ^ flip));
                }
            }
        }
        return bytes.toString();
    }
}
