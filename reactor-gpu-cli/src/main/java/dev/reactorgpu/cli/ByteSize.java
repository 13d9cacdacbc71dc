package dev.reactorgpu.cli;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine;

/** Reads and spells sizes such as {@code 128m}, in powers of 1024. */
public final class ByteSize implements CommandLine.ITypeConverter<Long> {
    private static final Pattern SIZE =
            Pattern.compile("([0-9]+(?:\\.[0-9]+)?)\\s*(?:([kmgt])i?)?b?", Pattern.CASE_INSENSITIVE);

    @Override
    public Long convert(String text) {
        Matcher size = SIZE.matcher(text);
        if (size.matches()) {
            int power =
                    size.group(2) == null ? 0 : 1 + "kmgt".indexOf(size.group(2).toLowerCase(Locale.ROOT));
            BigInteger bytes = new BigDecimal(size.group(1))
                    .multiply(BigDecimal.valueOf(1L << (10 * power)))
                    .toBigInteger();
            if (bytes.signum() > 0 && bytes.bitLength() < 63) {
                return bytes.longValue();
            }
        }
        throw new CommandLine.TypeConversionException("'" + text + "' is not a size such as 512m or 4g");
    }

    static String format(long bytes) {
        return bytes >= 1L << 30
                ? String.format(Locale.ROOT, "%.1f GiB", bytes / (double) (1L << 30))
                : String.format(Locale.ROOT, "%.1f MiB", bytes / (double) (1L << 20));
    }
}
