package dev.reactorgpu.io.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Spells file names in UTF-8 whatever the locale.
 *
 * <p>Java encodes a path's text with the locale's charset, which is ASCII in many containers. A URI's escapes stand for
 * raw bytes, so other names take that detour.
 */
final class LocalPaths {
    private LocalPaths() {}

    static Path toPath(String text) {
        if (isAscii(text)) {
            return Path.of(text.isEmpty() ? "/" : text);
        }
        StringBuilder uri = new StringBuilder("file://");
        for (byte next : text.getBytes(UTF_8)) {
            uri.append(next == '/' ? "/" : "%" + HexFormat.of().toHexDigits(next));
        }
        return Path.of(URI.create(uri.toString()));
    }

    static String toText(Path path) {
        String text = isAscii(path.toString()) ? path.toString() : path.toUri().getPath();
        return text.endsWith("/") ? text.substring(0, text.length() - 1) : text;
    }

    private static boolean isAscii(String text) {
        return text.chars().allMatch(character -> character < 0x80);
    }
}
