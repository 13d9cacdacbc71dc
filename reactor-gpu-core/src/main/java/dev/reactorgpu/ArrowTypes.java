package dev.reactorgpu;

import dev.reactorgpu.internal.host.Types;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Short names for the usual Arrow types, for casts and schemas. */
public final class ArrowTypes {
    public static final ArrowType BOOL = ArrowType.Bool.INSTANCE;
    public static final ArrowType INT8 = new ArrowType.Int(8, true);
    public static final ArrowType INT16 = new ArrowType.Int(16, true);
    public static final ArrowType INT32 = new ArrowType.Int(32, true);
    public static final ArrowType INT64 = new ArrowType.Int(64, true);
    public static final ArrowType FLOAT32 = new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
    public static final ArrowType FLOAT64 = new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
    public static final ArrowType STRING = ArrowType.Utf8.INSTANCE;
    public static final ArrowType BINARY = ArrowType.Binary.INSTANCE;
    public static final ArrowType DATE = new ArrowType.Date(DateUnit.DAY);

    /** Microseconds on a clock without a zone, like a {@code LocalDateTime}. */
    public static final ArrowType TIMESTAMP = new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);

    /** Microseconds in UTC, like an {@code Instant}. */
    public static final ArrowType TIMESTAMP_UTC = new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC");

    private ArrowTypes() {}

    /** A number of {@code precision} digits, of which {@code scale} follow the point. */
    public static ArrowType decimal(int precision, int scale) {
        return Types.decimal(precision, scale);
    }

    /** A field's type as errors and the command line spell it, such as {@code int64} or {@code list<float32>}. */
    public static String describe(Field field) {
        return Types.describe(field);
    }
}
