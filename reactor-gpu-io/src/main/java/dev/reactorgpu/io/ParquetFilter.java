package dev.reactorgpu.io;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.io.internal.filter.Condition;
import java.util.Collection;
import java.util.HexFormat;
import java.util.stream.Collectors;

/**
 * A condition on a source's top-level columns and partition keys. Immutable.
 *
 * <p>A value is a {@code Number}, {@code String}, {@code Boolean}, {@code byte[]} or {@code LocalDate}; for a timestamp it is
 * an {@code Instant}, or a {@code LocalDateTime} if the column has no zone. No comparison matches a null. NaN equals itself
 * and is greater than every number, and -0.0 equals 0.0.
 */
public final class ParquetFilter {
    final Condition condition;

    ParquetFilter(Condition condition) {
        this.condition = condition;
    }

    public static ParquetFilter eq(String column, Object value) {
        return compare(column, false, true, false, value);
    }

    public static ParquetFilter ne(String column, Object value) {
        return compare(column, true, false, true, value);
    }

    public static ParquetFilter lt(String column, Object value) {
        return compare(column, true, false, false, value);
    }

    public static ParquetFilter le(String column, Object value) {
        return compare(column, true, true, false, value);
    }

    public static ParquetFilter gt(String column, Object value) {
        return compare(column, false, false, true, value);
    }

    public static ParquetFilter ge(String column, Object value) {
        return compare(column, false, true, true, value);
    }

    public static ParquetFilter in(String column, Collection<?> values) {
        return new ParquetFilter(new Condition.Junction(
                false, values.stream().map(value -> eq(column, value).condition).toList()));
    }

    public static ParquetFilter isNull(String column) {
        return new ParquetFilter(new Condition.NullTest(requireNonNull(column), true));
    }

    public static ParquetFilter isNotNull(String column) {
        return new ParquetFilter(new Condition.NullTest(requireNonNull(column), false));
    }

    public ParquetFilter and(ParquetFilter other) {
        return new ParquetFilter(condition.and(other.condition));
    }

    public ParquetFilter or(ParquetFilter other) {
        return new ParquetFilter(condition.or(other.condition));
    }

    private static ParquetFilter compare(String column, boolean less, boolean equal, boolean greater, Object value) {
        requireNonNull(value, "Use isNull to find nulls");
        return new ParquetFilter(new Condition.Compare(requireNonNull(column), less, equal, greater, value));
    }

    @Override
    public String toString() {
        return spell(condition);
    }

    private static String spell(Condition condition) {
        if (condition instanceof Condition.Junction junction) {
            return junction.operands().stream()
                    .map(ParquetFilter::spell)
                    .collect(Collectors.joining(junction.all() ? " and " : " or ", "(", ")"));
        } else if (condition instanceof Condition.Compare test) {
            return test.column() + " " + (test.less() ? "<" : "") + (test.greater() ? ">" : "")
                    + (test.equal() ? "=" : "") + " "
                    + (test.value() instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : test.value());
        }
        return condition instanceof Condition.NullTest test
                ? test.column() + (test.wantsNull() ? " is null" : " is not null")
                : condition.toString();
    }
}
