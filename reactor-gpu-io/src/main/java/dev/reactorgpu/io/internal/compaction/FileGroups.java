package dev.reactorgpu.io.internal.compaction;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.KeyMetadata;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.parquet.format.Type;

/** Chooses the files to merge: small ones of one folder that have the same columns. */
record FileGroups(Storage storage, long maxFileBytes, long maxFileRows, int threads) {
    /** Other writers wait while a commit replaces this many. */
    private static final int MOST_FILES = 1000;

    /** A file up to this size is merged again for the sake of any other. */
    private static final long TINY_BYTES = Sizes.MIB;

    /** Files that become one, in order of their paths. */
    record Group(List<StoredFile> files, long rows, KeyMetadata keys) {}

    private record Layout(List<ParquetField> columns, KeyMetadata keys) {}

    private record Candidate(StoredFile file, long rows, Layout layout) {}

    /** The files that are small enough, for each folder that has several. */
    List<List<StoredFile>> smallByFolder(List<StoredFile> files) {
        return files.stream()
                .filter(file -> file.size() < maxFileBytes / 2 && !file.behindLink())
                .collect(Collectors.groupingBy(
                        file -> Locations.parent(file.path()), LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .filter(some -> some.size() > 1)
                .toList();
    }

    /** Takes the small files of one folder, and reads their footers. */
    List<Group> of(List<StoredFile> small) {
        Map<Layout, Layout> layouts = new ConcurrentHashMap<>();
        Collection<List<Candidate>> alike = Parallel.map(small, threads, file -> candidate(file, layouts)).stream()
                .flatMap(Optional::stream)
                .collect(Collectors.groupingBy(Candidate::layout, LinkedHashMap::new, Collectors.toList()))
                .values();
        return alike.stream()
                .flatMap(files -> runs(withoutOutsized(files)).stream())
                .filter(run -> run.size() > 1)
                .map(run -> new Group(
                        run.stream().map(Candidate::file).toList(),
                        run.stream().mapToLong(Candidate::rows).sum(),
                        run.get(0).layout.keys))
                // Files without rows may be all that keeps the dataset's schema.
                .filter(group -> group.rows > 0)
                .toList();
    }

    /** @param layouts lets all files with one layout share one object */
    private Optional<Candidate> candidate(StoredFile file, Map<Layout, Layout> layouts) {
        Footer footer;
        try {
            footer = Footer.read(storage, file);
        } catch (DatasetException e) {
            if (storage.isUnchanged(file)) {
                throw e;
            }
            return Optional.empty();
        }
        long rows = footer.metadata().row_groups.stream()
                .mapToLong(group -> group.num_rows)
                .sum();
        if (rows > maxFileRows / 2
                || !footer.columns().stream().flatMap(ParquetField::leaves).allMatch(FileGroups::survivesRewrite)) {
            return Optional.empty();
        }
        Layout layout = new Layout(footer.columns(), KeyMetadata.read(footer));
        return Optional.of(new Candidate(file, rows, layouts.computeIfAbsent(layout, same -> same)));
    }

    /** INT96 would lose its nanoseconds, and other tools would read other values from a converted calendar. */
    private static boolean survivesRewrite(ParquetField column) {
        ParquetField.Leaf leaf = column.leaf();
        return leaf.type() != Type.INT96 && leaf.calendar() == null && leaf.refusal() == null;
    }

    /** A file must grow by half to be rewritten, so that frequent compactions copy each row only a few times. */
    private static List<Candidate> withoutOutsized(List<Candidate> files) {
        List<Long> sizes = files.stream()
                .map(candidate -> candidate.file.size())
                .sorted(Comparator.reverseOrder())
                .toList();
        long rest = sizes.stream().mapToLong(Long::longValue).sum();
        for (long size : sizes) {
            rest -= size;
            if (size <= Math.max(TINY_BYTES, 2 * rest)) {
                return files.stream()
                        .filter(candidate -> candidate.file.size() <= size)
                        .toList();
            }
        }
        return List.of();
    }

    private List<List<Candidate>> runs(List<Candidate> files) {
        List<List<Candidate>> runs = new ArrayList<>();
        List<Candidate> run = new ArrayList<>();
        long bytes = 0;
        for (Candidate next : files) {
            if (run.size() == MOST_FILES || bytes + next.file.size() > maxFileBytes) {
                runs.add(run);
                run = new ArrayList<>();
                bytes = 0;
            }
            run.add(next);
            bytes += next.file.size();
        }
        runs.add(run);
        return runs;
    }
}
