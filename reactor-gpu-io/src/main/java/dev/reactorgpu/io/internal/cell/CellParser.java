package dev.reactorgpu.io.internal.cell;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.ColumnBuilder;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.cell.IsoMoment.Form;
import java.math.BigInteger;
import java.util.OptionalLong;
import org.apache.arrow.vector.types.pojo.Field;

/**
 * Converts the text of cells to one type, on the host. Only floats are rounded. White space, quotes and the words for null are
 * the format's concern. Immutable. {@code cells.cu} must accept no more than this does, and give the same values.
 */
public final class CellParser {
    private final Field field;
    private final CellType type;
    private final boolean lossless;
    private final long unitsPerSecond;

    private CellParser(Field field, boolean lossless) {
        CellType found = CellType.of(field, lossless);
        if (found == null) {
            throw new DatasetException("Column \"" + field.getName() + "\" has type " + Types.describe(field)
                    + ", which cannot be read from text. Declare it as a string, and convert that.");
        }
        this.field = field;
        this.type = found;
        this.lossless = lossless;
        this.unitsPerSecond = (long) Math.pow(10, found.scale());
    }

    /** For a type that the user declared. */
    public static CellParser of(Field field) {
        return new CellParser(field, false);
    }

    /** For an inferred type. It also refuses a cell of which the type would lose something, such as 007 or 2^53+1. */
    public static CellParser lossless(Field field) {
        return new CellParser(field, true);
    }

    public static boolean supports(Field field) {
        return CellType.of(field, false) != null;
    }

    public CellType type() {
        return type;
    }

    /** What a cell must be, to follow "is not". */
    public String expected() {
        String name = Types.describe(field);
        return switch (type.kind()) {
            case TEXT -> "valid UTF-8";
            case BOOLEAN -> "true or false";
            case SIGNED, UNSIGNED, DECIMAL, FLOAT ->
                "a number that " + name + " holds" + (lossless ? " without loss" : "");
            case DATE -> "a date such as 2024-03-31";
            case TIME -> "a " + name + " such as 14:30:00";
            case LOCAL_TIMESTAMP -> "a " + name + " without an offset, such as 2024-03-31 14:30:00";
            case INSTANT -> "a " + name + " with an offset, such as 2024-03-31T14:30:00Z";
            case UTC_TIMESTAMP -> "a " + name + " such as 2024-03-31T14:30:00Z";
        };
    }

    /** Appends nothing, and gives false, if the text does not fit. */
    public boolean append(byte[] text, int from, int to, ColumnBuilder out) {
        return switch (type.kind()) {
            case TEXT -> appendText(text, from, to, out);
            case BOOLEAN -> {
                boolean value = Numeral.isWord(text, from, to, "true");
                yield (value || Numeral.isWord(text, from, to, "false")) && append(value ? 1 : 0, out);
            }
            case SIGNED, UNSIGNED, DECIMAL -> appendExact(text, from, to, out);
            case FLOAT -> appendFloat(text, from, to, out);
            default -> appendMoment(text, from, to, out);
        };
    }

    private static boolean append(long value, ColumnBuilder out) {
        out.appendLong(value);
        return true;
    }

    private static boolean appendText(byte[] text, int from, int to, ColumnBuilder out) {
        boolean valid = Utf8.isValid(text, from, to);
        if (valid) {
            out.appendBytes(text, from, to - from);
        }
        return valid;
    }

    private boolean appendExact(byte[] text, int from, int to, ColumnBuilder out) {
        Numeral number = Numeral.scan(text, from, to);
        if (number == null || (lossless && number.padded()) || !number.fits(type.precision(), type.scale())) {
            return false;
        } else if (number.fits(18, type.scale())) {
            long value = number.unscaledLong(type.scale());
            return inRange(value < 0, Long.SIZE - Long.numberOfLeadingZeros(value < 0 ? ~value : value))
                    && append(value, out);
        } else if (type.kind() == CellType.Kind.DECIMAL) {
            out.appendDecimal(number.exact().setScale(type.scale()));
            return true;
        }
        BigInteger value = number.exact().toBigInteger();
        return inRange(number.negative(), value.bitLength()) && append(value.longValue(), out);
    }

    private boolean inRange(boolean negative, int bitLength) {
        return type.kind() == CellType.Kind.UNSIGNED
                ? !negative && bitLength <= 8 * type.width()
                : bitLength < 8 * type.width();
    }

    private boolean appendFloat(byte[] text, int from, int to, ColumnBuilder out) {
        Numeral number = Numeral.scan(text, from, to);
        double value;
        if (number == null) {
            value = Numeral.word(text, from, to);
        } else if (lossless && (number.padded() || !number.survivesAsDouble())) {
            return false;
        } else {
            String written = new String(text, from, to - from, ISO_8859_1);
            value = type.width() == 4 ? (double) Float.parseFloat(written) : Double.parseDouble(written);
        }
        return Double.isFinite(value) == (number != null)
                && append(
                        type.width() == 4 ? Float.floatToIntBits((float) value) : Double.doubleToLongBits(value), out);
    }

    private boolean appendMoment(byte[] text, int from, int to, ColumnBuilder out) {
        IsoMoment moment = IsoMoment.scan(text, from, to);
        if (moment == null || !takes(moment.form())) {
            return false;
        }
        OptionalLong value =
                type.kind() == CellType.Kind.DATE ? OptionalLong.of(moment.days()) : moment.in(unitsPerSecond);
        return value.isPresent() && append(value.getAsLong(), out);
    }

    private boolean takes(Form form) {
        return switch (type.kind()) {
            case DATE -> form == Form.DATE;
            case TIME -> form == Form.TIME;
            case LOCAL_TIMESTAMP -> form == Form.DATE || form == Form.LOCAL;
            case INSTANT -> form == Form.WITH_OFFSET;
            default -> form != Form.TIME;
        };
    }
}
