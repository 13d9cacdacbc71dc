package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.internal.host.HostColumn;
import java.math.BigDecimal;
import java.util.AbstractList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Single values on the host. A value is a {@code Boolean}, a {@code Double}, a {@code BigDecimal} of its type's scale, a {@code String}
 * (with one character for each byte if it is binary), a {@link Cell}, a {@link FloatList}, or else a {@code Long} of the stored integer.
 * A computed list or struct is a {@code List} of its {@link #parts}.
 */
public final class Values {
    private static final int LONGEST_BOUND = 256;

    private Values() {}

    /** The values of a column or of a term. */
    public interface Reader {
        @Nullable
        Object at(int row);
    }

    /**
     * A value that cannot be compared, such as a list, where it lies.
     *
     * @param children the readers of the column's children
     */
    public record Cell(HostColumn column, int row, List<Reader> children) {}

    /** The elements of a list or the fields of a struct, in any of their forms. A map is a list of structs of a key and a value. */
    @SuppressWarnings("unchecked")
    public static List<@Nullable Object> parts(Object nested) {
        if (nested instanceof FloatList list) {
            return view(list.size(), i -> list.isNull(i) ? null : list.get(i));
        } else if (nested instanceof List<?> computed) {
            return (List<@Nullable Object>) computed;
        }
        Cell cell = (Cell) nested;
        if (!cell.column().layout().hasOffsets()) {
            return view(cell.children().size(), i -> cell.children().get(i).at(cell.row()));
        }
        int start = cell.column().offset(cell.row());
        Reader elements = cell.children().get(0);
        return view(cell.column().offset(cell.row() + 1) - start, i -> elements.at(start + i));
    }

    private static List<@Nullable Object> view(int size, Reader parts) {
        return new AbstractList<@Nullable Object>() {
            @Override
            public @Nullable Object get(int index) {
                return parts.at(index);
            }

            @Override
            public int size() {
                return size;
            }
        };
    }

    /** The order of all comparisons and sorts: NaN equals itself and is the largest, and -0.0 equals 0.0. */
    public static int compare(Object left, Object right) {
        if (left instanceof Long value) {
            return value.compareTo((Long) right);
        } else if (left instanceof BigDecimal value) {
            return value.compareTo((BigDecimal) right);
        } else if (left instanceof Double value) {
            return Double.compare(value + 0.0, (Double) right + 0.0);
        } else if (left instanceof Boolean value) {
            return value.compareTo((Boolean) right);
        }
        return compareCodePoints((String) left, (String) right);
    }

    /** Equality of two values of one type, which may be nested. Null equals null. */
    public static boolean same(@Nullable Object left, @Nullable Object right, ValueType type) {
        if (left == null || right == null) {
            return left == null && right == null;
        } else if (!type.isNested()) {
            return compare(left, right) == 0;
        }
        List<@Nullable Object> first = parts(left);
        List<@Nullable Object> second = parts(right);
        List<ValueType> types = type.parts();
        boolean struct = type.is(ValueType.Kind.STRUCT);
        return first.size() == second.size()
                && IntStream.range(0, first.size())
                        .allMatch(i -> same(first.get(i), second.get(i), types.get(struct ? i : 0)));
    }

    private static int compareCodePoints(String left, String right) {
        int shared = Math.min(left.length(), right.length());
        for (int i = 0; i < shared; i++) {
            if (left.charAt(i) != right.charAt(i)) {
                return Integer.compare(left.codePointAt(i), right.codePointAt(i));
            }
        }
        return Integer.compare(left.length(), right.length());
    }

    /** Bytes that are not UTF-8 do not survive the way through a Java string. */
    public static boolean mayBeGarbled(@Nullable Object value) {
        return value instanceof String text && text.indexOf('\uFFFD') >= 0;
    }

    /** Whether the value may stay on the heap as a bound on a column's values. A text must be exact and short. */
    public static boolean suitsAsBound(@Nullable Object value) {
        return !mayBeGarbled(value) && !(value instanceof String text && text.length() > LONGEST_BOUND);
    }

    /** An integer or a decimal as a decimal. */
    public static BigDecimal exact(Object value) {
        return value instanceof Long whole ? BigDecimal.valueOf(whole) : (BigDecimal) value;
    }
}
