package dev.reactorgpu.io.internal.journal;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.checkpoint.Progress;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.journal.LogPointers.Kind;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.ReplacedFiles;
import dev.reactorgpu.io.internal.storage.Storage;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * The numbered commits of a dataset, from the first that needed a log. Its methods block.
 *
 * <p>An entry is the folder {@code commits/NUMBER}, which holds {@link TextInNames} and a seal, the empty file {@code WRITER.sealed}. A commit
 * takes effect when its seal appears. The seal is staged like a data file, so whoever takes a writer for dead can keep it from appearing.
 * Each write id has an empty file in {@code writes}, named by its hash. Nothing here lists a folder that grows with the commits.
 */
public record CommitLog(Storage storage, String root) {
    private static final String SEAL = ".sealed";
    private static final int THREADS = 16;
    private static final int ATTEMPTS = 3;

    public LogPointers pointers() {
        return new LogPointers(storage, root);
    }

    /** The last commit that has taken effect, or null if there is no log. */
    public @Nullable LogEntry head() {
        LogEntry head = head(pointers());
        // The pointers lag further in a copy that was made while commits ran.
        for (LogEntry next = head; next != null; next = read(next.number() + 1)) {
            head = next;
        }
        return head;
    }

    /** At least the last commit that had taken effect when the pointers were listed. It does not chase later ones. */
    @Nullable
    LogEntry head(LogPointers pointers) {
        long number = pointers.head();
        LogEntry next = read(number + 1);
        if (next != null || number == 0) {
            return next;
        }
        LogEntry head = read(number);
        if (head == null) {
            throw damaged(number, null);
        }
        return head;
    }

    /** Returns null if that commit has not taken effect, or is no longer remembered. */
    public @Nullable LogEntry read(long number) {
        // A listing that runs beside the entry's writer can see the seal and miss a part.
        for (int attempt = 1; ; attempt++) {
            List<String> names = storage.names(entryFolder(number));
            Optional<String> seal =
                    names.stream().filter(name -> name.endsWith(SEAL)).findAny();
            if (seal.isEmpty()) {
                return null;
            }
            try {
                return LogEntry.parse(TextInNames.decode(seal.get().replace(SEAL, ""), names), root);
            } catch (IllegalArgumentException e) {
                if (attempt == ATTEMPTS) {
                    throw damaged(number, e);
                }
            }
        }
    }

    /** The entries of these commits, both included, up to the first that {@link #read} does not find. */
    public List<LogEntry> read(long first, long last) {
        return readEach(first, last).stream()
                .takeWhile(Optional::isPresent)
                .map(Optional::orElseThrow)
                .toList();
    }

    List<Optional<LogEntry>> readEach(long first, long last) {
        return Parallel.map(
                LongStream.rangeClosed(first, last).boxed().toList(),
                threads(),
                number -> Optional.ofNullable(read(number)));
    }

    Progress progress(String stream) {
        LogEntry head = head();
        return head == null ? Progress.START : head.progress(stream);
    }

    /** The last commit may have been cut off before it made its id's file. */
    boolean isCommitted(String writeId, @Nullable LogEntry head) {
        return head != null && (writeId.equals(head.writeId()) || storage.find(writeFile(writeId)) != null);
    }

    String seal(long number, String writer) {
        return entryFolder(number) + "/" + writer + SEAL;
    }

    /** Writes an entry durably, but for its seal. */
    void write(LogEntry entry, String writer) {
        String folder = entryFolder(entry.number());
        Parallel.forEach(
                TextInNames.encode(writer, entry.serialize(root)),
                threads(),
                name -> storage.touch(folder + "/" + name));
        storage.syncFolder(folder);
        storage.syncFolder(Locations.parent(folder));
        if (entry.number() == 1) {
            storage.syncFolder(path());
            storage.syncFolder(root);
        }
    }

    /** Removes a writer's entry that was never sealed, once its data files are gone. */
    void undo(long number, String writer) {
        String folder = entryFolder(number);
        storage.names(folder).stream()
                .filter(name -> name.startsWith(writer + "."))
                .forEach(name -> storage.delete(folder + "/" + name));
        storage.removeIfEmpty(folder);
        pointers().move(Kind.UNDONE, number, writer);
    }

    /** The last step of a commit. It can be repeated. */
    void finish(LogEntry entry) {
        if (entry.writeId() != null) {
            String file = writeFile(entry.writeId());
            storage.touch(file);
            storage.syncFolder(Locations.parent(file));
            storage.syncFolder(path());
        }
        pointers().move(Kind.HEAD, entry.number(), entry.log());
    }

    /** The seal goes first, so that nobody takes what is left for a damaged entry. */
    void delete(long number) {
        String folder = entryFolder(number);
        storage.names(folder).stream()
                .sorted((first, second) -> Boolean.compare(second.endsWith(SEAL), first.endsWith(SEAL)))
                .forEach(name -> storage.delete(folder + "/" + name));
        storage.removeIfEmpty(folder);
    }

    int threads() {
        return Locations.isS3(root) ? THREADS : 1;
    }

    private String path() {
        return root + "/" + ReplacedFiles.LOG_FOLDER;
    }

    private String entryFolder(long number) {
        return path() + "/commits/" + number;
    }

    private String writeFile(String writeId) {
        return path() + "/writes/" + Locations.nameFor(writeId);
    }

    DatasetException damaged(long number, @Nullable Throwable cause) {
        return new DatasetException(
                "The log entry " + entryFolder(number)
                        + " is missing or damaged. Restore it, empty files included, or delete " + path()
                        + ", which keeps the rows but forgets all positions and write ids.",
                cause);
    }
}
