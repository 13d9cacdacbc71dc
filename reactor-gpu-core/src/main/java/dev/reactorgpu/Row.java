package dev.reactorgpu;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The values of one row, or of one struct. It holds no native memory, and stays valid after its pipeline has ended.
 *
 * <p>An integer is the smallest of {@code Byte}, {@code Short}, {@code Integer}, {@code Long} and {@code BigInteger}
 * that holds its type. The others are {@code Boolean}, {@code Float}, {@code Double}, {@code BigDecimal}, {@code String},
 * {@code byte[]}, {@code LocalDate}, {@code LocalTime}, {@code Duration}, {@code Instant} or (without a zone)
 * {@code LocalDateTime}, {@code List}, {@code Map} and {@code Row}.
 */
public record Row(Schema schema, List<@Nullable Object> values) {
    public @Nullable Object get(int column) {
        return values.get(column);
    }

    /** An unknown name is an error that lists the columns. */
    public @Nullable Object get(String column) {
        return values.get(Types.indexOf(schema, column));
    }

    public <T> @Nullable T get(String column, Class<T> type) {
        Object value = get(column);
        if (value != null && !type.isInstance(value)) {
            throw new GpuException("Column \"" + column + "\" holds a "
                    + value.getClass().getSimpleName() + ", not a " + type.getSimpleName() + ".");
        }
        return type.cast(value);
    }

    @Override
    public String toString() {
        return values.toString();
    }
}
