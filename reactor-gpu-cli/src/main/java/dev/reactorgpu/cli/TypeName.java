package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.ArrowTypes;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import picocli.CommandLine;

/** A type, as the library's messages spell it. */
final class TypeName implements CommandLine.ITypeConverter<ArrowType> {
    static final String CHOICES = "string, bool, int8 to int64, uint8 to uint64, float32, float64, decimal(P,S), date, "
            + "time, timestamp or timestamp(s|ms|us|ns[,ZONE])";

    private static final Pattern INTEGER = Pattern.compile("(u?)int(8|16|32|64)");
    private static final Pattern DECIMAL = Pattern.compile("decimal\\((\\d{1,2}), ?(\\d{1,2})\\)");
    private static final Pattern TIME = Pattern.compile("time(?:\\(([mun]?s)\\))?");
    private static final Pattern TIMESTAMP = Pattern.compile("timestamp(?:\\(([mun]?s)(?:, ?(.+))?\\))?");

    @Override
    public ArrowType convert(String text) {
        Matcher match = INTEGER.matcher(text);
        if (match.matches()) {
            return new ArrowType.Int(
                    Integer.parseInt(match.group(2)), match.group(1).isEmpty());
        } else if (match.usePattern(DECIMAL).matches()) {
            return ArrowTypes.decimal(Integer.parseInt(match.group(1)), Integer.parseInt(match.group(2)));
        } else if (match.usePattern(TIME).matches()) {
            return new ArrowType.Time(
                    unit(match), unit(match) == TimeUnit.SECOND || unit(match) == TimeUnit.MILLISECOND ? 32 : 64);
        } else if (match.usePattern(TIMESTAMP).matches()) {
            return new ArrowType.Timestamp(unit(match), match.group(2));
        }
        return switch (text) {
            case "string" -> ArrowTypes.STRING;
            case "bool" -> ArrowTypes.BOOL;
            case "float32" -> ArrowTypes.FLOAT32;
            case "float64" -> ArrowTypes.FLOAT64;
            case "date" -> ArrowTypes.DATE;
            default -> throw new CommandLine.TypeConversionException("'" + text + "' is not " + CHOICES);
        };
    }

    private static TimeUnit unit(Matcher match) {
        return switch (requireNonNullElse(match.group(1), "us")) {
            case "s" -> TimeUnit.SECOND;
            case "ms" -> TimeUnit.MILLISECOND;
            case "ns" -> TimeUnit.NANOSECOND;
            default -> TimeUnit.MICROSECOND;
        };
    }
}
