package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.io.internal.listing.FileFormat;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The names that writes give their files. A writer's id begins with the time, so that later files sort after earlier ones. */
public final class DataFileNames {
    private static final DateTimeFormatter STAMP =
            DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmssSSS", Locale.ROOT).withZone(ZoneOffset.UTC);
    private static final Pattern NAME = Pattern.compile("part-[0-9]{8}T[0-9]{9}-[0-9a-f]{16}-[0-9-]+\\.(.+)");

    private DataFileNames() {}

    static String newWriter() {
        return STAMP.format(Instant.now()) + "-"
                + HexFormat.of().toHexDigits(UUID.randomUUID().getLeastSignificantBits());
    }

    static String of(String writer, String name, FileFormat format) {
        return "part-" + writer + "-" + name + "." + format.extension();
    }

    /** Whether a write of any format gave the file its name. */
    public static boolean isOurs(String fileName) {
        return NAME.matcher(fileName).matches();
    }

    /** Whether a file has the name that a write gave it. */
    public static boolean isOurs(String fileName, FileFormat format) {
        Matcher name = NAME.matcher(fileName);
        return name.matches() && name.group(1).equals(format.extension());
    }
}
