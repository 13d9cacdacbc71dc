package dev.reactorgpu.io.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * All that a commit will do, written before it does any of it. Paths are relative to the dataset's root.
 *
 * <p>Version 1 is lines of ASCII: the header, {@code marked} if there was a {@code _SUCCESS}, {@code add PATH TOKEN} and
 * {@code delete PATH} with form-encoded fields, and {@code end} with the CRC-32 of all that precedes it.
 *
 * <p>Version 2 also has the line {@code commit NUMBER}. A commit without a log writes version 1, which older releases read.
 *
 * @param commit the number of its entry in the {@link CommitLog}, or 0 if the dataset has no log
 */
record Journal(long commit, boolean marked, List<Storage.Pending> adds, List<String> deletes) {
    static final long MAX_BYTES = 256 * Sizes.MIB;
    private static final String HEADER = "reactor-gpu-journal ";

    boolean isLogged() {
        return commit > 0;
    }

    /** The data files among those that it deletes. */
    List<String> replaced() {
        return deletes.stream().filter(Locations::isVisible).toList();
    }

    byte[] serialize() {
        StringBuilder text = new StringBuilder(
                HEADER + (isLogged() ? "2\ncommit " + commit + "\n" : "1\n") + (marked ? "marked\n" : ""));
        adds.forEach(add -> text.append("add " + encode(add.path()) + " " + encode(add.token()) + "\n"));
        deletes.forEach(path -> text.append("delete " + encode(path) + "\n"));
        return (text + trailer(text.toString())).getBytes(UTF_8);
    }

    /** Returns null if the commit has ended since the file was listed. */
    static @Nullable Journal read(ControlFolder folder, StoredFile file) {
        if (file.size() > MAX_BYTES) {
            throw unreadable(file.path(), "is larger than " + Sizes.format(MAX_BYTES));
        }
        byte[] bytes = folder.readIfUnchanged(file);
        return bytes == null ? null : parse(bytes, file.path());
    }

    static Journal parse(byte[] bytes, String file) {
        String text = new String(bytes, UTF_8);
        if (text.startsWith(HEADER) && !text.startsWith(HEADER + "1\n") && !text.startsWith(HEADER + "2\n")) {
            throw unreadable(file, "has a version that this release does not know");
        }
        String body = text.substring(0, text.lastIndexOf("\nend ") + 1);
        if (!body.startsWith(HEADER) || !text.equals(body + trailer(body))) {
            throw unreadable(file, "is corrupt");
        }
        long commit = 0;
        boolean marked = false;
        List<Storage.Pending> adds = new ArrayList<>();
        List<String> deletes = new ArrayList<>();
        try {
            for (String line : body.lines().skip(1).toList()) {
                String[] words = line.split(" ", -1);
                switch (words[0] + words.length) {
                    case "commit2" -> commit = Long.parseLong(words[1]);
                    case "marked1" -> marked = true;
                    case "add3" -> adds.add(new Storage.Pending(inside(words[1]), URLDecoder.decode(words[2], UTF_8)));
                    case "delete2" -> deletes.add(inside(words[1]));
                    default -> throw new IllegalArgumentException(line);
                }
            }
        } catch (IllegalArgumentException e) {
            throw unreadable(file, "is corrupt");
        }
        return new Journal(commit, marked, adds, deletes);
    }

    /** Decodes a path, and refuses one that could lead out of the dataset. */
    static String inside(String encoded) {
        String path = URLDecoder.decode(encoded, UTF_8);
        if (path.indexOf(0) >= 0 || Arrays.stream(path.split("/", -1)).anyMatch(name -> name.matches("\\.{0,2}"))) {
            throw new IllegalArgumentException(path);
        }
        return path;
    }

    static String encode(String field) {
        return URLEncoder.encode(field, UTF_8);
    }

    private static String trailer(String body) {
        CRC32 checksum = new CRC32();
        checksum.update(body.getBytes(UTF_8));
        return "end " + Long.toHexString(checksum.getValue()) + "\n";
    }

    private static DatasetException unreadable(String file, String problem) {
        return new DatasetException("The journal " + file + " " + problem
                + ", so it is unknown which files belong to the dataset. Check them, and then delete the journal.");
    }
}
