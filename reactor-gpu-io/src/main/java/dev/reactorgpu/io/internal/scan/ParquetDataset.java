package dev.reactorgpu.io.internal.scan;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Buffers;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.dataset.DatasetLister;
import dev.reactorgpu.io.internal.dataset.InputFile;
import dev.reactorgpu.io.internal.dataset.PartitionColumns;
import dev.reactorgpu.io.internal.filter.Bounds;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.io.internal.filter.RowFilter;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.parquet.ParquetFormat;
import dev.reactorgpu.io.internal.schema.Binding;
import dev.reactorgpu.io.internal.schema.ColumnBinder;
import dev.reactorgpu.io.internal.schema.FieldIdMapping;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.value.Malformed;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.AllocationListener;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.RowGroup;
import org.jspecify.annotations.Nullable;

/** A source's files, with the schema and the row groups that their footers give, as one subscription found them. Thread-safe, and its methods block. */
public final class ParquetDataset {
    private final ParquetScanSpec spec;
    private final List<InputFile> files;
    /** Null if the schema is declared and there are no files. */
    private final @Nullable Footer first;

    private final Schema all;
    private final Schema output;
    /** The output's columns, and then those that only the filter needs. */
    private final Schema read;

    private final RowFilter filter;
    private final RowFilter pruning;
    private final Map<String, Split.FileRange> ranges = new HashMap<>();
    private final Set<String> keyNames = new HashSet<>();
    private final List<String> groupedBy;
    private final Map<List<ParquetField>, FileLayout> layouts = new ConcurrentHashMap<>();
    private final BufferAllocator statistics = Buffers.newAllocator(AllocationListener.NOOP, Long.MAX_VALUE);

    private final FooterReader reader;

    /** Reads no more than the listing and the schema need. */
    public static ParquetDataset describe(ParquetScanSpec spec) {
        return new ParquetDataset(spec, ReadSet.ListingListener.NONE, 0, null);
    }

    /** The same for files that have been listed already. */
    public static ParquetDataset describe(ParquetScanSpec spec, List<InputFile> listed) {
        return new ParquetDataset(spec, () -> listed, 0, new FooterReader(null));
    }

    /** The same for a split on a cluster, with the footers that this process has read before. */
    public static ParquetDataset ofSplit(ParquetScanSpec spec) {
        return new ParquetDataset(spec, List::of, 0, new FooterReader(FooterCache.ON_CLUSTER));
    }

    /**
     * @param mostFiles with no more files than this, the caller will want their footers. Unless a partition key could rule
     *     files out, the first of those then come with the one that gives the schema
     */
    ParquetDataset(ParquetScanSpec spec, ReadSet.ListingListener listener, int mostFiles, @Nullable FooterCache cache) {
        this(
                spec,
                () -> new DatasetLister(spec.storages(), ParquetFormat.INSTANCE, listener)
                        .list(spec.locations(), spec.union(), spec.declared() != null),
                mostFiles,
                new FooterReader(cache));
    }

    private ParquetDataset(
            ParquetScanSpec spec, Supplier<List<InputFile>> listing, int mostFiles, FooterReader reader) {
        this.spec = spec;
        this.reader = reader;
        Split split = spec.split();
        groupedBy = split == null ? List.of() : split.groupedBy();
        if (split == null) {
            files = listing.get();
            files.forEach(file -> keyNames.addAll(file.keys().keySet()));
            if (files.size() <= mostFiles && keyNames.isEmpty()) {
                reader.prefetch(files.stream().limit(filesAtOnce()));
            }
            first = files.isEmpty() ? null : reader.read(files.get(0));
            all = SchemaResolver.resolve(spec, files, first, reader);
        } else {
            files = split.ranges().stream()
                    .map(range -> new InputFile(storageOf(range.file()), range.file(), range.keys(), range.table()))
                    .toList();
            split.ranges().forEach(range -> ranges.put(range.file().path(), range));
            keyNames.addAll(split.keyNames());
            first = split.first() == null
                    ? null
                    : reader.read(new InputFile(storageOf(split.first()), split.first(), Map.of()));
            all = split.all();
        }
        List<String> names = spec.columns() != null
                ? spec.columns()
                : all.getFields().stream().map(Field::getName).toList();
        try {
            output = choose(names.stream());
            read = choose(Stream.concat(names.stream(), spec.filter().columns()).distinct());
            filter = RowFilter.of(spec.filter(), all);
            pruning = RowFilter.of(spec.filter().and(spec.pruning()), all);
        } catch (GpuException e) {
            throw new DatasetException("Cannot read " + String.join(", ", spec.locations()) + ": " + e.getMessage(), e);
        }
        if (first != null) {
            layoutOf(first);
        }
    }

    /** For work on a file, of which there then is a first. */
    private Footer first() {
        return requireNonNull(first);
    }

    private Storage storageOf(StoredFile file) {
        return spec.storages().apply(file.path());
    }

    Schema choose(Stream<String> names) {
        return Types.select(
                all, names.mapToInt(name -> Types.indexOf(all, name)).toArray());
    }

    public Schema schema() {
        return output;
    }

    /** Also those that are not selected. */
    public Schema allColumns() {
        return all;
    }

    Schema readSchema() {
        return read;
    }

    ParquetScanSpec spec() {
        return spec;
    }

    @Nullable
    FieldIdMapping fieldIds() {
        return spec.split() == null ? null : spec.split().fieldIds();
    }

    RowFilter filter() {
        return filter;
    }

    /** Whether the source has a condition of its own. */
    boolean prunes() {
        return !spec.filter().isAlways() || !spec.pruning().isAlways();
    }

    /** The source's own conditions and one more, on any of the dataset's columns. */
    RowFilter pruningAnd(Condition other) {
        return other.isAlways()
                ? pruning
                : new RowFilter.BoundJunction(true, List.of(pruning, RowFilter.of(other, all)));
    }

    /** How many files to give {@link #rowGroups} at a time. */
    int filesAtOnce() {
        return FooterReader.atOnce(files);
    }

    int fileCount() {
        return files.size();
    }

    public long fileBytes() {
        return files.stream().mapToLong(file -> file.stored().size()).sum();
    }

    /** All the files whose folders may match. */
    public Split whole() {
        return splitOf(files.stream().filter(this::folderMayMatch));
    }

    Split listing() {
        return splitOf(files.stream());
    }

    private Split splitOf(Stream<InputFile> chosen) {
        return new Split(
                all,
                first == null ? null : first().file(),
                keyNames,
                groupedBy,
                fieldIds(),
                chosen.map(Split.FileRange::whole).toList());
    }

    /** The row groups of some files that have rows and may match. */
    List<RowGroupRead> rowGroups(int fromFile, int toFile) {
        List<InputFile> some = files.subList(fromFile, toFile);
        Function<InputFile, Footer> footers = reader.prepare(some.stream()
                .filter(file ->
                        Locations.isS3(file.path()) && !file.stored().equals(first().file()) && folderMayMatch(file)));
        List<List<RowGroupRead>> byFile = Parallel.map(some, FooterReader.THREADS, file -> rowGroups(file, footers));
        reader.release(some);
        return byFile.stream().flatMap(List::stream).toList();
    }

    private boolean folderMayMatch(InputFile file) {
        try (Owned owned = new Owned()) {
            // A key that the files also store takes its value from them.
            return pruning.mayMatch(name -> file.keys().containsKey(name) && isFolderOnly(name, first())
                    ? keyBounds(file, name, owned)
                    : Bounds.UNKNOWN);
        }
    }

    private List<RowGroupRead> rowGroups(InputFile file, Function<InputFile, Footer> footers) {
        try (Owned owned = new Owned()) {
            if (!folderMayMatch(file)) {
                return List.of();
            }
            Footer footer = file.stored().equals(first().file()) ? first() : footers.apply(file);
            FileLayout layout = layoutOf(footer);
            List<RowGroup> groups = footer.metadata().row_groups;
            Split.FileRange range = ranges.get(file.path());
            return IntStream.range(0, groups.size())
                    .filter(i -> range == null || range.has(i, groups.size()))
                    .mapToObj(groups::get)
                    .filter(group -> group.num_rows > 0)
                    .filter(group -> pruning.mayMatch(name -> bounds(file, footer, group, name, owned)))
                    .map(group -> RowGroupRead.of(file, footer, layout, group))
                    .toList();
        } catch (RuntimeException e) {
            throw Malformed.in(file.path(), e);
        }
    }

    /** As far as the first file tells. */
    boolean isFolderOnly(String name) {
        return first != null && isFolderOnly(name, first);
    }

    private boolean isFolderOnly(String name, Footer footer) {
        return keyNames.contains(name) && Types.find(ParquetField.fields(footer.columns()), name) < 0;
    }

    private Bounds keyBounds(InputFile file, String name, Owned owned) {
        return file.constant(all.findField(name), statistics, owned);
    }

    /** What a path or a footer tells about any of the dataset's columns. The limits are closed with {@code owned}. */
    Bounds bounds(InputFile file, Footer footer, RowGroup group, String name, Owned owned) {
        Binding column = storedColumn(footer, name);
        return column == null
                ? keyBounds(file, name, owned)
                : ChunkStatistics.bounds(footer, group, column, statistics, owned);
    }

    /** Returns null if the file does not store the column. */
    @Nullable
    Binding storedColumn(Footer footer, String name) {
        if (isFolderOnly(name, footer)) {
            return null;
        }
        Binding column = binder(footer)
                .bind(List.of(all.findField(name)), footer.columns(), false)
                .get(0);
        return column.source() == null ? null : column;
    }

    private ColumnBinder binder(Footer footer) {
        FieldIdMapping ids = fieldIds();
        if (ids != null) {
            return ColumnBinder.byId(footer.file().path(), ids);
        }
        return spec.union() || spec.declared() != null
                ? ColumnBinder.lenient(footer.file().path(), all.getFields())
                : ColumnBinder.strict(footer.file().path(), first().file().path(), PartitionColumns.REMEDY);
    }

    private FileLayout layoutOf(Footer footer) {
        return layouts.computeIfAbsent(footer.columns(), columns -> {
            for (String key : groupedBy) {
                if (!isFolderOnly(key, footer)) {
                    throw new DatasetException(
                            "Partition column \"" + key + "\" is stored in "
                                    + footer.file().path() + " but not in "
                                    + first().file().path()
                                    + ", so the folders do not tell its groups. Use unionSchemas() to group by the stored values.");
                }
            }
            List<Field> wanted = read.getFields().stream()
                    .filter(field -> !isFolderOnly(field.getName(), footer))
                    .toList();
            List<Binding> stored = binder(footer).bind(wanted, columns, spec.columns() == null).stream()
                    .filter(binding -> binding.source() != null)
                    .toList();
            Map<String, Integer> positions = new HashMap<>();
            stored.forEach(binding -> positions.put(binding.target().getName(), positions.size()));
            List<Field> constants = read.getFields().stream()
                    .filter(field -> positions.putIfAbsent(field.getName(), positions.size()) == null)
                    .toList();
            int[] order = read.getFields().stream()
                    .mapToInt(field -> requireNonNull(positions.get(field.getName())))
                    .toArray();
            return new FileLayout(stored, constants, order);
        });
    }
}
