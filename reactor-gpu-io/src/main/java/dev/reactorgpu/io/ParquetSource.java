package dev.reactorgpu.io;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.filescan.FileScan;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.io.internal.follow.Follower;
import dev.reactorgpu.io.internal.scan.ParquetDataset;
import dev.reactorgpu.io.internal.scan.ParquetScan;
import dev.reactorgpu.io.internal.scan.ParquetScanSpec;
import dev.reactorgpu.io.internal.scan.Split;
import dev.reactorgpu.io.internal.storage.Locations;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.io.internal.storage.Storage;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Describes Parquet files to read. It is immutable, and nothing is listed or read before a subscription. */
public final class ParquetSource implements FileSource {
    private final List<String> locations;
    private @Nullable List<String> columns;
    private Condition filter = Condition.always();
    private Condition pruning = Condition.always();
    private boolean union;
    private @Nullable Schema declared;
    private Map<String, ArrowType> keyTypes = Map.of();
    private boolean ordered = true;
    private Function<String, Storage> storages = S3Settings.DEFAULTS;

    private @Nullable Split split;

    private ParquetSource(List<String> locations) {
        if (locations.isEmpty()) {
            throw new IllegalArgumentException("A source needs at least one location.");
        }
        this.locations = locations;
    }

    /** Each location is a file, a folder or a glob, either local or {@code s3://bucket/key}. */
    public static ParquetSource of(String... locations) {
        return new ParquetSource(
                Arrays.stream(locations).map(Locations::normalize).toList());
    }

    public static ParquetSource of(Path... locations) {
        return new ParquetSource(Arrays.stream(locations).map(Locations::of).toList());
    }

    @Override
    public ParquetSource select(String... names) {
        return select(List.of(names));
    }

    @Override
    public ParquetSource select(List<String> names) {
        return with(copy -> copy.columns = Names.distinct("select", names));
    }

    /** Keeps only matching rows, and skips the folders and row groups that can have none. Several filters must all match. */
    public ParquetSource filter(ParquetFilter condition) {
        return with(copy -> copy.filter = filter.and(condition.condition));
    }

    /** Takes the columns of all files, with nulls in the gaps and types widened. It reads every footer before the first batch. */
    @Override
    public ParquetSource unionSchemas() {
        return with(copy -> copy.union = true);
    }

    /** Declares all columns, partition keys included. Files are widened to it, gaps are null, and other columns are left out. */
    @Override
    public ParquetSource schema(Schema schema) {
        return with(copy -> copy.declared = Types.normalize(schema));
    }

    @Override
    public ParquetSource partitionType(String column, ArrowType type) {
        Field key = Types.normalize(new Schema(List.of(Field.nullable(column, type))))
                .getFields()
                .get(0);
        Map<String, ArrowType> types = new HashMap<>(keyTypes);
        types.put(column, key.getType());
        return with(copy -> copy.keyTypes = types);
    }

    @Override
    public ParquetSource unordered() {
        return with(copy -> copy.ordered = false);
    }

    @Override
    public ParquetSource s3(S3Options options) {
        return storages(options.settings);
    }

    @Override
    public Flux<GpuTable> read(GpuContext gpu) {
        return Internals.publish(ParquetScan.flux(Internals.engine(gpu), spec()));
    }

    /**
     * Gives the rows of each commit to the dataset after a position, and never completes. From {@link StreamPosition#start()} it first gives
     * the rows that are there. The source must be one folder, the one that its writers name.
     *
     * <p>The first table, and the last of each commit, have no rows and carry a {@link GpuTable#position()}. A compaction adds no rows. The
     * flux fails at a commit that overwrites files, and if what it still has to read is no longer kept. The subscriber owns the tables,
     * which arrive on a thread that may block.
     */
    public Flux<GpuTable> follow(GpuContext gpu, StreamPosition position) {
        return Internals.publish(Follower.flux(Internals.engine(gpu), spec(), Internals.progress(position)));
    }

    @Override
    public Mono<Schema> schema() {
        return inspect(spec -> ParquetDataset.describe(spec).schema());
    }

    @Override
    public Mono<Long> byteSize() {
        return inspect(spec -> ParquetDataset.describe(spec).fileBytes());
    }

    @Override
    public String toString() {
        return String.join(", ", locations);
    }

    <T> Mono<T> inspect(Function<ParquetScanSpec, T> question) {
        return FileScan.inspect(() -> question.apply(spec()));
    }

    ParquetSource prune(ParquetFilter condition) {
        return with(copy -> copy.pruning = pruning.and(condition.condition));
    }

    ParquetSource storages(Function<String, Storage> byLocation) {
        return with(copy -> copy.storages = byLocation);
    }

    ParquetSource reading(Split chosen) {
        return with(copy -> copy.split = chosen);
    }

    ParquetScanSpec spec() {
        return new ParquetScanSpec(
                locations, columns, filter, pruning, union, declared, keyTypes, ordered, storages, split);
    }

    private ParquetSource with(Consumer<ParquetSource> change) {
        ParquetSource copy = of(spec());
        change.accept(copy);
        return copy;
    }

    static ParquetSource of(ParquetScanSpec spec) {
        ParquetSource source = new ParquetSource(spec.locations());
        source.columns = spec.columns();
        source.filter = spec.filter();
        source.pruning = spec.pruning();
        source.union = spec.union();
        source.declared = spec.declared();
        source.keyTypes = spec.keyTypes();
        source.ordered = spec.ordered();
        source.storages = spec.storages();
        source.split = spec.split();
        return source;
    }
}
