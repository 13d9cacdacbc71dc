package dev.reactorgpu.io.internal.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.error.DatasetException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Paths as strings, which is the one form that local files and S3 keys share. */
public final class Locations {
    static final String S3 = "s3://";
    /** One letter and a colon is a drive. */
    private static final Pattern SCHEME = Pattern.compile("[a-zA-Z][a-zA-Z0-9+.-]+:/.*", Pattern.DOTALL);

    private static final Pattern FILE_URI =
            Pattern.compile("(?i:file):(?://(?:localhost)?/*(?=/))?(/(?!/).*)", Pattern.DOTALL);

    private Locations() {}

    public static boolean isS3(String location) {
        return location.startsWith(S3);
    }

    /** Makes a user's location absolute. It does not touch the storage. */
    public static String normalize(String location) {
        if (location.startsWith("s3a://")) {
            return normalize(S3 + location.substring("s3a://".length()));
        } else if (isS3(location)) {
            return location.replaceAll("(?<=[^/:])/+$", "");
        }
        Matcher file = FILE_URI.matcher(location);
        if (file.matches()) {
            return normalize(unescaped(file.group(1)));
        } else if (location.isEmpty() || SCHEME.matcher(location).matches()) {
            throw new DatasetException(
                    "\"" + location + "\" is neither a local path, a file:/ URI without a host, nor an s3:// address.");
        }
        String absolute = location.startsWith("/") ? location : System.getProperty("user.dir") + "/" + location;
        if (absolute.indexOf('\uFFFD') >= 0) {
            throw new DatasetException("The path " + absolute
                    + " has characters that this locale cannot spell. Set LC_ALL to a UTF-8 locale, such as C.UTF-8.");
        }
        return of(LocalPaths.toPath(absolute));
    }

    /** Hadoop prints such URIs without escapes, and a glob may have a question mark. */
    private static String unescaped(String path) {
        try {
            return new URI(path.replace("?", "%3F").replace("#", "%23")).getPath();
        } catch (URISyntaxException e) {
            return path;
        }
    }

    public static String of(Path path) {
        if (SCHEME.matcher(path.toString()).matches()) {
            // Path.of has taken a URI for a relative path.
            return normalize(path.toString());
        }
        return LocalPaths.toText(path.toAbsolutePath().normalize());
    }

    public static String name(String path) {
        return path.substring(path.lastIndexOf('/') + 1);
    }

    public static String parent(String path) {
        return path.substring(0, Math.max(0, path.lastIndexOf('/')));
    }

    /** The part of {@code path} below {@code folder}. */
    public static String below(String folder, String path) {
        return path.substring(folder.length() + 1);
    }

    /** A file name that stands for any text: its SHA-256. */
    public static String nameFor(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every Java has SHA-256", e);
        }
    }

    /** Markers, checksums and staging folders. A key's folder may begin with either character. */
    public static boolean isHidden(String name) {
        return name.startsWith(".")
                || name.startsWith("_")
                || name.endsWith("._COPYING_")
                || name.endsWith("_$folder$");
    }

    public static boolean isHiddenFolder(String name) {
        return isHidden(name) && name.indexOf('=') < 0;
    }

    /** Whether a reader sees the file with this relative path. */
    public static boolean isVisible(String relative) {
        return !isHidden(name(relative))
                && Arrays.stream(parent(relative).split("/")).noneMatch(Locations::isHiddenFolder);
    }
}
