package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.io.internal.storage.ReplacedFiles;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One listing of the small folder that says where a {@link CommitLog} stands. A pointer is an empty file {@code KIND.NUMBER.LABEL}. A new
 * one is made before the older ones of its kind are deleted, and the greatest counts. Numbers are padded, so that a listing in order of names cannot miss both.
 */
public final class LogPointers {
    enum Kind {
        /** The last commit that has been tidied up after, labelled with the log's id. One more may have taken effect. */
        HEAD,
        /** The last commit that was undone, labelled with its writer. */
        UNDONE,
        /** The last commit whose replaced files have been deleted. */
        PURGED,
        /** The last entry that has been deleted. */
        PRUNED;

        String prefix() {
            return name().toLowerCase(Locale.ROOT) + ".";
        }
    }

    private record Pointer(String name, long number, String label) {}

    private final Storage storage;
    private final String folder;
    private final List<String> names;

    /** It blocks. */
    LogPointers(Storage storage, String root) {
        this.storage = storage;
        folder = root + "/" + ReplacedFiles.LOG_FOLDER + "/pointers";
        names = storage.names(folder);
    }

    /** The number of {@link Kind#HEAD}, or 0 if there is no log yet. */
    public long head() {
        return number(Kind.HEAD);
    }

    /** The log's id, or empty if there is no log yet. */
    public String log() {
        return greatest(Kind.HEAD).map(Pointer::label).orElse("");
    }

    long number(Kind kind) {
        return greatest(kind).map(Pointer::number).orElse(0L);
    }

    /** It differs after each commit that is undone. */
    Set<String> undone() {
        return all(Kind.UNDONE).map(Pointer::name).collect(Collectors.toSet());
    }

    /** Changes the folder, durably, but not this listing of it. */
    void move(Kind kind, long number, String label) {
        String name = String.format(Locale.ROOT, "%s%018d.%s", kind.prefix(), number, label);
        storage.touch(folder + "/" + name);
        storage.syncFolder(folder);
        all(kind)
                .filter(old -> old.number <= number && !old.name.equals(name))
                .forEach(old -> storage.delete(folder + "/" + old.name));
    }

    private Optional<Pointer> greatest(Kind kind) {
        return all(kind).max(Comparator.comparingLong(Pointer::number));
    }

    private Stream<Pointer> all(Kind kind) {
        return names.stream()
                .filter(name -> name.startsWith(kind.prefix()) && name.matches("[a-z]+\\.[0-9]{1,18}\\.[^.]+"))
                .map(name -> {
                    String[] fields = name.split("\\.", -1);
                    return new Pointer(name, Long.parseLong(fields[1]), fields[2]);
                });
    }
}
