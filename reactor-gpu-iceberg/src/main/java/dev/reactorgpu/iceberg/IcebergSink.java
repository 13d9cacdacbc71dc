package dev.reactorgpu.iceberg;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.iceberg.internal.catalog.TableRef;
import dev.reactorgpu.iceberg.internal.write.SinkSettings;
import dev.reactorgpu.iceberg.internal.write.TableCompaction;
import dev.reactorgpu.iceberg.internal.write.TableWrite;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.io.CommitTrigger;
import dev.reactorgpu.io.CompactionResult;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.S3Options;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.io.internal.filescan.FileScan;
import dev.reactorgpu.io.internal.write.WriteJob;
import dev.reactorgpu.ops.TableSink;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Describes an Iceberg table to write. It is immutable, and nothing is written before a subscription.
 *
 * <p>The rows' columns are matched with the table's by name. One that they lack gets its default or null, and numbers and times are cast
 * where that keeps every value.
 */
@Experimental
public final class IcebergSink extends TableSink {
    private final SinkSettings settings;

    private IcebergSink(SinkSettings settings) {
        super(settings);
        this.settings = settings;
    }

    /** A table of any catalog. */
    public static IcebergSink to(Table table) {
        return new IcebergSink(new SinkSettings(new TableRef.Given(requireNonNull(table))));
    }

    /** A table by its name. If there is none, the first commit creates it with the columns of the rows. */
    public static IcebergSink to(Catalog catalog, TableIdentifier name) {
        return new IcebergSink(new SinkSettings(new TableRef.InCatalog(requireNonNull(catalog), requireNonNull(name))));
    }

    /**
     * The partitions of a new table. Each is a column, or one of {@code year(c)}, {@code month(c)}, {@code day(c)}, {@code hour(c)},
     * {@code bucket(16, c)} and {@code truncate(4, c)}. A table that exists needs none of this, and must have the same if it is given.
     */
    public IcebergSink partitionBy(String... fields) {
        return partitionBy(List.of(fields));
    }

    public IcebergSink partitionBy(List<String> fields) {
        return with(copy -> copy.partitionBy = IoInternals.distinct("partitionBy", fields));
    }

    /** The properties of a new table, such as {@code format-version}. A table that exists keeps its own. */
    public IcebergSink tableProperties(Map<String, String> properties) {
        return with(copy -> copy.properties = Map.copyOf(properties));
    }

    /**
     * The default is {@link WriteMode#ERROR}, which needs a table without data. The modes that overwrite fail if another commit changes what
     * they would replace while they run.
     */
    public IcebergSink mode(WriteMode mode) {
        return with(copy -> copy.files = copy.files.mode(mode));
    }

    /** Makes each row replace those that have the same values in these columns. Of several in the input, the last stays. It sets the mode to append. */
    public IcebergSink upsertBy(String... keys) {
        return upsertBy(List.of(keys));
    }

    public IcebergSink upsertBy(List<String> keys) {
        if (keys.isEmpty()) {
            throw new IllegalArgumentException("There must be at least one key to upsert by.");
        }
        return mode(WriteMode.APPEND).with(copy -> copy.upsertKeys = IoInternals.distinct("upsertBy", keys));
    }

    /** The default is "main". Another that does not exist yet begins at that one's snapshot. */
    public IcebergSink branch(String name) {
        return with(copy -> copy.branch = requireNonNull(name));
    }

    /** The default is {@link Compression#AUTO}, whatever the table's properties say. */
    public IcebergSink compression(Compression codec) {
        return with(copy -> copy.files = copy.files.compression(codec));
    }

    /** No data file is larger than this. The default is the table's {@code write.target-file-size-bytes}. */
    public IcebergSink maxFileSize(long bytes) {
        return with(copy -> {
            copy.files = copy.files.maxFileSize(bytes);
            copy.hasMaxFileSize = true;
        });
    }

    public IcebergSink maxFileRows(long rows) {
        return with(copy -> copy.files = copy.files.maxFileRows(rows));
    }

    /** See {@link dev.reactorgpu.io.FileSink#maxOpenFiles}. */
    public IcebergSink maxOpenFiles(int count) {
        return with(copy -> copy.files = copy.files.maxOpenFiles(count));
    }

    /** How to reach the table's data files on S3. By default the {@code s3.*} properties of its catalog say that. */
    public IcebergSink s3(S3Options options) {
        return with(copy -> copy.s3 = IoInternals.settings(options));
    }

    /** See {@link dev.reactorgpu.io.FileSink#streamId}. */
    public IcebergSink streamId(String id) {
        return with(copy -> copy.files = copy.files.streamId(id));
    }

    /** See {@link dev.reactorgpu.io.FileSink#writeId}. The table remembers the id until its snapshot expires. */
    public IcebergSink writeId(String id) {
        return with(copy -> copy.files = copy.files.writeId(id));
    }

    /** See {@link dev.reactorgpu.io.FileSink#position}. */
    public Mono<StreamPosition> position() {
        return FileScan.inspect(() -> Internals.position(settings.progress()));
    }

    /** {@inheritDoc} It refuses a flux that is marked as endless. If the tables have positions, it stores the last. */
    @Override
    public Mono<WriteResult> write(Flux<GpuTable> tables) {
        return TableWrite.open(settings)
                .flatMap(write -> WriteJob.run(
                                write.spec(),
                                write.conform(tables),
                                new Scope(),
                                write.spec().newReadSet())
                        .map(write::result))
                .contextWrite(ContextBoundary::enter);
    }

    /** See {@link dev.reactorgpu.io.FileSink#writeRolling}. Each commit is a snapshot, whose summary stores the position. */
    public Flux<WriteResult> writeRolling(Flux<GpuTable> tables, CommitTrigger trigger) {
        return TableWrite.open(settings)
                .flatMapMany(write -> IoInternals.writeRolling(write.spec(), write.conform(tables), trigger)
                        .map(write::result))
                .contextWrite(ContextBoundary::enter);
    }

    /**
     * Rewrites the branch's files that are small, have deleted rows or belong to an earlier partition spec, at each subscription. It is safe
     * beside other commits, and plans again after one that conflicts. The sink's compression and limits on files apply. An error or a cancel
     * keeps the rewrites that were committed. The result arrives on a thread that may block.
     */
    public Mono<CompactionResult> compact(GpuContext gpu) {
        return TableCompaction.run(settings, Internals.engine(gpu))
                .map(IoInternals::result)
                .contextWrite(ContextBoundary::enter);
    }

    private IcebergSink with(Consumer<SinkSettings> change) {
        SinkSettings copy = settings.copy();
        change.accept(copy);
        return new IcebergSink(copy);
    }

    @Override
    public String toString() {
        return settings.table.name();
    }
}
