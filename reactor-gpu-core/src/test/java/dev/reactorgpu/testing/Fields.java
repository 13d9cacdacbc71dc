package dev.reactorgpu.testing;

import dev.reactorgpu.internal.host.Types;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Short ways to spell schemas. */
public final class Fields {
    public static final ArrowType INT32 = new ArrowType.Int(32, true);
    public static final ArrowType INT64 = new ArrowType.Int(64, true);
    public static final ArrowType FLOAT16 = new ArrowType.FloatingPoint(FloatingPointPrecision.HALF);
    public static final ArrowType FLOAT32 = new ArrowType.FloatingPoint(FloatingPointPrecision.SINGLE);
    public static final ArrowType FLOAT64 = new ArrowType.FloatingPoint(FloatingPointPrecision.DOUBLE);
    public static final ArrowType STRING = ArrowType.Utf8.INSTANCE;
    public static final ArrowType DATE = new ArrowType.Date(DateUnit.DAY);
    public static final ArrowType MICROS = new ArrowType.Timestamp(TimeUnit.MICROSECOND, null);

    private Fields() {}

    public static Field field(String name, ArrowType type) {
        return Field.nullable(name, type);
    }

    public static Field listOf(String name, ArrowType element) {
        return Types.list(name, true, field("element", element));
    }

    public static Schema schema(Field... fields) {
        return new Schema(List.of(fields));
    }

    public static List<Object> row(Object... values) {
        return Arrays.asList(values);
    }
}
