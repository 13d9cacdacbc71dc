package dev.reactorgpu.io.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One commit in a {@link CommitLog}, with all that the next commit needs to know of the earlier ones.
 *
 * <p>Version 1 is lines of ASCII with form-encoded fields: the header, {@code commit LOG NUMBER TIME LAST_OVERWRITE}, {@code rewrite} if
 * it is one, {@code write ID} if it has one, {@code stream ID PROGRESS}, {@code add FILE} and {@code replace FILE}, each with path, size and version.
 * Paths are relative to the dataset's root there, and absolute here.
 *
 * @param log tells this log from an earlier one in the same place
 * @param number from 1, without gaps
 * @param time milliseconds on its writer's clock
 * @param lastOverwrite the number of the last commit that replaced all rows, or 0
 * @param streams the progress of every stream, also of those that this commit did not move
 * @param rewrite whether the added files hold just the rows of the replaced ones
 */
public record LogEntry(
        String log,
        long number,
        long time,
        long lastOverwrite,
        Map<String, Progress> streams,
        @Nullable String writeId,
        boolean rewrite,
        List<StoredFile> added,
        List<StoredFile> replaced) {
    private static final String HEADER = "reactor-gpu-log 1\n";

    /** Whether it deleted rows for good. */
    public boolean isOverwrite() {
        return !rewrite && !replaced.isEmpty();
    }

    /** Turns the chosen files after this commit, by their paths, into those before it. */
    public void rollBack(Map<String, StoredFile> files, Predicate<String> chosen) {
        added.forEach(file -> files.remove(file.path()));
        replaced.stream().filter(file -> chosen.test(file.path())).forEach(file -> files.put(file.path(), file));
    }

    Progress progress(String stream) {
        return streams.getOrDefault(stream, Progress.START);
    }

    LogEntry withAdded(List<StoredFile> files) {
        return new LogEntry(log, number, time, lastOverwrite, streams, writeId, rewrite, files, replaced);
    }

    String serialize(String root) {
        StringBuilder text = new StringBuilder(HEADER)
                .append("commit " + log + " " + number + " " + time + " " + lastOverwrite + "\n")
                .append(rewrite ? "rewrite\n" : "")
                .append(writeId == null ? "" : "write " + Journal.encode(writeId) + "\n");
        streams.forEach((id, progress) -> text.append("stream " + Journal.encode(id) + " " + progress.encode() + "\n"));
        added.forEach(file -> text.append("add " + describe(root, file)));
        replaced.forEach(file -> text.append("replace " + describe(root, file)));
        return text.toString();
    }

    private static String describe(String root, StoredFile file) {
        return Journal.encode(Locations.below(root, file.path())) + " " + file.size() + " "
                + Journal.encode(file.version()) + "\n";
    }

    /** Throws an {@link IllegalArgumentException} if the text is damaged. */
    static LogEntry parse(String text, String root) {
        if (!text.startsWith(HEADER)) {
            throw new DatasetException("The commit log of " + root
                    + " has a version that this release does not know. Upgrade reactor-gpu.");
        }
        String[] commit = null;
        String writeId = null;
        boolean rewrite = false;
        Map<String, Progress> streams = new TreeMap<>();
        List<StoredFile> added = new ArrayList<>();
        List<StoredFile> replaced = new ArrayList<>();
        for (String line : text.lines().skip(1).toList()) {
            String[] words = line.split(" ", -1);
            switch (words[0] + words.length) {
                case "commit5" -> commit = words;
                case "rewrite1" -> rewrite = true;
                case "write2" -> writeId = URLDecoder.decode(words[1], UTF_8);
                case "stream3" -> streams.put(URLDecoder.decode(words[1], UTF_8), Progress.decode(words[2]));
                case "add4" -> added.add(file(root, words));
                case "replace4" -> replaced.add(file(root, words));
                default -> throw new IllegalArgumentException(line);
            }
        }
        if (commit == null) {
            throw new IllegalArgumentException("It has no number");
        }
        return new LogEntry(
                commit[1],
                Long.parseLong(commit[2]),
                Long.parseLong(commit[3]),
                Long.parseLong(commit[4]),
                streams,
                writeId,
                rewrite,
                added,
                replaced);
    }

    private static StoredFile file(String root, String[] words) {
        return new StoredFile(
                root + "/" + Journal.inside(words[1]),
                Long.parseLong(words[2]),
                0,
                URLDecoder.decode(words[3], UTF_8),
                false);
    }
}
