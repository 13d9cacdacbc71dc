package dev.reactorgpu.io.internal.filescan;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.dataset.DatasetLister;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.PartitionColumns;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.io.internal.filter.RowFilter;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * A source's files and columns as one listing found them, or some of those files. Another process can read it without listing
 * or inferring again.
 *
 * @param all the stored columns and the partition keys
 */
public record FileDataset(FileScanSpec spec, FileSchema stored, Schema all, List<Entry> files) {
    /** An {@link InputFile} without its storage, which stays in its process. */
    public record Entry(StoredFile file, Map<String, @Nullable String> keys) {}

    /** It blocks. */
    public static List<InputFile> list(FileScanSpec spec, ReadSet.ListingListener listener) {
        return new DatasetLister(spec.storages(), spec.format(), listener)
                .list(spec.locations(), spec.schema().union(), spec.schema().declared() != null);
    }

    /** Lists the files and finds their columns, on a thread that may block. A cancel ends the inference. */
    public static Mono<FileDataset> open(FileScanSpec spec, ReadSet.ListingListener listener) {
        return Mono.fromFuture(() -> {
            CompletableFuture<FileDataset> answer = new CompletableFuture<>();
            return answer.completeAsync(() -> of(spec, listener, answer::isCancelled), Threads.signals()::schedule);
        });
    }

    /** It blocks. */
    static FileDataset of(FileScanSpec spec, ReadSet.ListingListener listener, BooleanSupplier cancelled) {
        List<InputFile> files = list(spec, listener);
        SchemaOptions options = spec.schema();
        Schema declared = options.declared();
        if (declared != null && !options.columnTypes().isEmpty()) {
            throw new DatasetException("A source with a declared schema cannot also have columnType() or --type.");
        }
        Map<String, ArrowType> keyTypes = new HashMap<>(options.columnTypes());
        keyTypes.keySet().removeIf(column -> !PartitionColumns.isKey(files, column));
        keyTypes.putAll(options.keyTypes());
        PartitionColumns keys = new PartitionColumns(files, keyTypes, options.union() || declared != null);
        FileSchema stored;
        try {
            stored = spec.format().resolve(options, files, () -> {
                if (cancelled.getAsBoolean()) {
                    throw new CancellationException("The read was cancelled");
                }
            });
        } catch (RecordException e) {
            throw e.explain();
        }
        return new FileDataset(
                spec,
                stored,
                declared != null ? declared : keys.addTo(stored.fields(), List.of(), List.of()),
                files.stream()
                        .map(file -> new Entry(file.stored(), file.keys()))
                        .toList());
    }

    /** That of some columns, or of all for null. */
    public Schema schema(@Nullable List<String> columns) {
        try {
            return columns == null
                    ? all
                    : Types.select(
                            all,
                            columns.stream()
                                    .mapToInt(name -> Types.indexOf(all, name))
                                    .toArray());
        } catch (GpuException e) {
            throw new DatasetException("Cannot read " + String.join(", ", spec.locations()) + ": " + e.getMessage(), e);
        }
    }

    public long bytes() {
        return files.stream().mapToLong(entry -> entry.file.size()).sum();
    }

    /** Leaves out the files whose folders rule out a match. */
    public FileDataset pruned(Condition condition) {
        if (condition.isAlways()) {
            return this;
        }
        RowFilter filter = RowFilter.of(condition, all);
        try (BufferAllocator allocator = Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE)) {
            return withFiles(files.stream()
                    .filter(entry -> mayMatch(input(entry), filter, allocator))
                    .toList());
        }
    }

    private boolean mayMatch(InputFile file, RowFilter filter, BufferAllocator allocator) {
        try (Owned owned = new Owned()) {
            return filter.mayMatch(name ->
                    isFromFolder(file, name) ? file.constant(all.findField(name), allocator, owned) : Bounds.UNKNOWN);
        }
    }

    /** Cuts it into at most so many parts of similar size, which have its rows in order. Files stay whole. */
    public List<FileDataset> cut(int count) {
        double share = Math.max(1, bytes()) / (double) count;
        Map<Integer, List<Entry>> parts = new LinkedHashMap<>(Map.of(0, new ArrayList<>()));
        long before = 0;
        for (Entry entry : files) {
            parts.computeIfAbsent(Math.min(count - 1, (int) (before / share)), part -> new ArrayList<>())
                    .add(entry);
            before += entry.file.size();
        }
        return parts.values().stream().map(this::withFiles).toList();
    }

    private FileDataset withFiles(List<Entry> some) {
        return new FileDataset(spec, stored, all, some);
    }

    InputFile input(Entry entry) {
        return new InputFile(spec.storages().apply(entry.file.path()), entry.file, entry.keys);
    }

    /** A key that the files turn out to store takes its value from them. A declared schema does not look, so there the folder counts. */
    boolean isFromFolder(InputFile file, String column) {
        List<Field> fields = all.getFields();
        return spec.schema().declared() != null
                ? file.keys().containsKey(column)
                : Types.find(fields.subList(stored.fields().size(), fields.size()), column) >= 0;
    }
}
