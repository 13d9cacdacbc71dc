package dev.reactorgpu.io.internal.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.storage.Locations;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Spells and parses {@code name=value} folders, with Spark's escapes. */
public final class HivePath {
    private static final String NULL = "__HIVE_DEFAULT_PARTITION__";
    private static final String ESCAPED = "\"#%'*/:=?\\\u007F{[]^";
    private static final int LONGEST_NAME_BYTES = 255;

    private HivePath() {}

    public static String folder(String key, @Nullable String value) {
        if (NULL.equals(value)) {
            throw new DatasetException(
                    "Partition column \"" + key + "\" has the value " + NULL + ", which readers take for null.");
        }
        String name = escape(key) + "=" + (value == null ? NULL : escape(value));
        if (name.getBytes(UTF_8).length > LONGEST_NAME_BYTES) {
            throw new DatasetException("Partition column \"" + key + "\" has a value too long for a folder's name ("
                    + LONGEST_NAME_BYTES + " bytes): " + name.substring(0, 60) + "...");
        }
        return name;
    }

    private static String escape(String text) {
        StringBuilder escaped = new StringBuilder();
        for (int i = 0; i < text.length(); i++) {
            char next = text.charAt(i);
            if (next < ' ' || ESCAPED.indexOf(next) >= 0) {
                escaped.append('%').append(HexFormat.of().withUpperCase().toHexDigits((byte) next));
            } else {
                escaped.append(next);
            }
        }
        return escaped.toString();
    }

    public static boolean isKeyFolder(String name) {
        return name.indexOf('=') > 0;
    }

    /** The folder above any key folders that {@code folder} ends in. */
    public static String datasetRoot(String folder) {
        String root = folder;
        while (isKeyFolder(Locations.name(root))) {
            root = Locations.parent(root);
        }
        return root;
    }

    /** The folders of which this one is a partition, up to its {@link #datasetRoot}. */
    public static List<String> foldersAbovePartition(String folder) {
        return Stream.iterate(folder, inner -> isKeyFolder(Locations.name(inner)), Locations::parent)
                .map(Locations::parent)
                .toList();
    }

    /** The keys in a file's path below the dataset's root, outermost first. A value may be null. */
    public static Map<String, @Nullable String> keys(String root, String file) {
        Map<String, @Nullable String> keys = new LinkedHashMap<>();
        for (String name : Locations.parent(Locations.below(root, file)).split("/")) {
            if (isKeyFolder(name)) {
                String key = unescape(name.substring(0, name.indexOf('=')));
                String value = name.substring(name.indexOf('=') + 1);
                if (keys.containsKey(key)) {
                    throw new DatasetException("Partition column \"" + key + "\" appears twice in " + file + ".");
                } else if (name.indexOf('\uFFFD') >= 0) {
                    throw new DatasetException(
                            "Partition column \"" + key + "\" is not spelled in UTF-8 in " + file + ".");
                }
                keys.put(key, value.equals(NULL) ? null : unescape(value));
            }
        }
        return keys;
    }

    /** Also decodes the escaped UTF-8 that pyarrow and DuckDB write. A lone percent sign stands for itself. */
    private static String unescape(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        ByteBuffer plain = ByteBuffer.allocate(bytes.length);
        for (int i = 0; i < bytes.length; i++) {
            if (bytes[i] == '%'
                    && i + 2 < bytes.length
                    && HexFormat.isHexDigit(bytes[i + 1])
                    && HexFormat.isHexDigit(bytes[i + 2])) {
                plain.put((byte) (HexFormat.fromHexDigit(bytes[i + 1]) << 4 | HexFormat.fromHexDigit(bytes[i + 2])));
                i += 2;
            } else {
                plain.put(bytes[i]);
            }
        }
        try {
            return UTF_8.newDecoder().decode(plain.flip()).toString();
        } catch (CharacterCodingException e) {
            return text;
        }
    }
}
