package dev.reactorgpu.io.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;

/**
 * Stores text in the names of empty files. Polars takes every file with content below a folder for data, hidden or not, and skips only
 * empty ones.
 *
 * <p>The text is compressed with gzip, which also checks it, and spelled in URL-safe Base64. A name is {@code OWNER.INDEX.PART}.
 */
final class TextInNames {
    /** With a writer's id and an index, this stays below the 255 bytes that file systems allow. */
    private static final int PART_LENGTH = 200;

    private TextInNames() {}

    static List<String> encode(String owner, String text) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (OutputStream out = new GZIPOutputStream(bytes)) {
            out.write(text.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        String spelled = Base64.getUrlEncoder().withoutPadding().encodeToString(bytes.toByteArray());
        List<String> names = new ArrayList<>();
        for (int from = 0; from < spelled.length(); from += PART_LENGTH) {
            names.add(owner + "." + names.size() + "."
                    + spelled.substring(from, Math.min(spelled.length(), from + PART_LENGTH)));
        }
        return names;
    }

    /** Ignores other names than the owner's parts, and throws an {@link IllegalArgumentException} if one is missing or damaged. */
    static String decode(String owner, List<String> names) {
        Map<Integer, String> parts = new TreeMap<>();
        for (String name : names) {
            String[] fields = name.split("\\.", -1);
            if (fields.length == 3 && fields[0].equals(owner)) {
                parts.put(Integer.parseInt(fields[1]), fields[2]);
            }
        }
        byte[] bytes = Base64.getUrlDecoder().decode(String.join("", parts.values()));
        try (InputStream in = new GZIPInputStream(new ByteArrayInputStream(bytes))) {
            byte[] text = in.readNBytes((int) Journal.MAX_BYTES);
            if (in.read() >= 0) {
                throw new IOException("It is too long");
            }
            return new String(text, UTF_8);
        } catch (IOException e) {
            throw new IllegalArgumentException(e);
        }
    }
}
