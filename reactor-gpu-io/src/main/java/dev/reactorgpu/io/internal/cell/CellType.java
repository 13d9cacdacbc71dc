package dev.reactorgpu.io.internal.cell;

import dev.reactorgpu.internal.host.Layout;
import dev.reactorgpu.internal.host.Types;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * What the host's and the device's conversion need to know of a column.
 *
 * @param width bytes in a value
 * @param scale the digits after the point, also of seconds
 */
public record CellType(Kind kind, int width, int precision, int scale) {
    private static final Set<String> UTC = Set.of("UTC", "Z", "Etc/UTC", "+00:00");

    /** In the order of {@code cells.cu}. */
    public enum Kind {
        TEXT,
        BOOLEAN,
        SIGNED,
        UNSIGNED,
        DECIMAL,
        FLOAT,
        DATE,
        TIME,
        /** Has no offset. */
        LOCAL_TIMESTAMP,
        /** Must have an offset. */
        INSTANT,
        /** Is in UTC unless it has an offset. */
        UTC_TIMESTAMP
    }

    /** Null if no text spells the field's type. */
    public static @Nullable CellType of(Field field, boolean lossless) {
        ArrowType type = field.getType();
        int width = Layout.of(field).width();
        if (type instanceof ArrowType.Int integer) {
            return new CellType(integer.getIsSigned() ? Kind.SIGNED : Kind.UNSIGNED, width, 20, 0);
        } else if (type instanceof ArrowType.Decimal decimal) {
            return width == 0 ? null : new CellType(Kind.DECIMAL, width, decimal.getPrecision(), decimal.getScale());
        } else if (type instanceof ArrowType.Time time) {
            return new CellType(Kind.TIME, width, 0, digits(Types.unitsPerSecond(time.getUnit())));
        } else if (type instanceof ArrowType.Timestamp timestamp) {
            String zone = timestamp.getTimezone();
            Kind kind = zone == null
                    ? Kind.LOCAL_TIMESTAMP
                    : lossless || !UTC.contains(zone) ? Kind.INSTANT : Kind.UTC_TIMESTAMP;
            return new CellType(kind, width, 0, digits(Types.unitsPerSecond(timestamp.getUnit())));
        }
        return switch (type.getTypeID()) {
            case Utf8 -> new CellType(Kind.TEXT, 0, 0, 0);
            case Bool -> new CellType(Kind.BOOLEAN, width, 0, 0);
            case FloatingPoint -> width == 2 ? null : new CellType(Kind.FLOAT, width, 0, 0);
            case Date -> new CellType(Kind.DATE, width, 0, 0);
            default -> null;
        };
    }

    private static int digits(long unitsPerSecond) {
        return Long.toString(unitsPerSecond).length() - 1;
    }

    public boolean isNumberOrBoolean() {
        return switch (kind) {
            case BOOLEAN, SIGNED, UNSIGNED, DECIMAL, FLOAT -> true;
            default -> false;
        };
    }
}
