package dev.reactorgpu.iceberg;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.iceberg.internal.catalog.TableRef;
import dev.reactorgpu.iceberg.internal.catalog.TableStorage;
import dev.reactorgpu.iceberg.internal.scan.IcebergTableSource;
import dev.reactorgpu.iceberg.internal.scan.SnapshotFollower;
import dev.reactorgpu.iceberg.internal.scan.VersionChoice;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.S3Options;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.OpsInternals;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Describes an Iceberg table to read. It is immutable, and nothing is read before a subscription. Each subscription loads the table anew,
 * and reads one snapshot of it.
 */
@Experimental
public final class IcebergSource {
    private final IcebergTableSource source;

    private IcebergSource(IcebergTableSource source) {
        this.source = source;
    }

    private static IcebergSource of(TableRef table) {
        return new IcebergSource(new IcebergTableSource(table, VersionChoice.MAIN, null, null));
    }

    /** A table of any catalog. Each subscription refreshes it. */
    public static IcebergSource of(Table table) {
        return of(new TableRef.Given(requireNonNull(table)));
    }

    /** A table by its name. If no table has just that name, one will do whose name differs only in letter case. */
    public static IcebergSource of(Catalog catalog, TableIdentifier name) {
        return of(new TableRef.InCatalog(requireNonNull(catalog), requireNonNull(name)));
    }

    /** The table as a {@code *.metadata.json} file describes it, which is local or on S3. Later commits write other files, and are not seen. */
    public static IcebergSource of(String metadataFile) {
        return of(new TableRef.MetadataFile(TableStorage.path(metadataFile), S3Settings.DEFAULTS));
    }

    /** Gives the frame of a table for the parts of its name, as {@code SqlContext.allowCatalog} asks for it. */
    public static Function<List<String>, Frame> tablesOf(Catalog catalog) {
        requireNonNull(catalog);
        return parts ->
                of(catalog, TableIdentifier.of(parts.toArray(String[]::new))).frame();
    }

    /** Whether a location is named as a table's metadata files are. */
    public static boolean isMetadataFile(String location) {
        return location.endsWith(".metadata.json") || location.endsWith(".metadata.json.gz");
    }

    /** Reads only these columns, in this order. */
    public IcebergSource select(String... columns) {
        return select(List.of(columns));
    }

    public IcebergSource select(List<String> columns) {
        return new IcebergSource(new IcebergTableSource(
                source.table(), source.choice(), IoInternals.distinct("select", columns), source.s3()));
    }

    /** Reads this snapshot, with the columns that the table had then. */
    public IcebergSource snapshot(long id) {
        return with(new VersionChoice.Id(id));
    }

    /** Reads a branch, with the table's latest columns, or a tag, with those of its snapshot. The default is the branch "main". */
    public IcebergSource ref(String branchOrTag) {
        return with(new VersionChoice.Ref(requireNonNull(branchOrTag)));
    }

    /** Reads the snapshot that was current at this time. */
    public IcebergSource asOf(Instant time) {
        return with(new VersionChoice.AsOf(requireNonNull(time)));
    }

    private IcebergSource with(VersionChoice choice) {
        return new IcebergSource(new IcebergTableSource(source.table(), choice, source.columns(), source.s3()));
    }

    /** How to reach the table's files on S3. By default the {@code s3.*} properties of its catalog say that. */
    public IcebergSource s3(S3Options options) {
        S3Settings settings = IoInternals.settings(options);
        TableRef table = source.table() instanceof TableRef.MetadataFile file
                ? new TableRef.MetadataFile(file.name(), settings)
                : source.table();
        return new IcebergSource(new IcebergTableSource(table, source.choice(), source.columns(), settings));
    }

    /** The rows for a query, also in SQL or on a cluster. A run reads only the columns that it needs, and the files that its filters leave. */
    public Frame frame() {
        return OpsInternals.frame(source.plan());
    }

    /** Emits at least one table, in no promised order of the rows. The subscriber owns the tables, which arrive on a thread that may block. */
    public Flux<GpuTable> read(GpuContext gpu) {
        return frame().toFlux(gpu);
    }

    /**
     * Gives the rows of each append to the branch after a position, and never completes. From {@link StreamPosition#start()} it first gives
     * the rows that are there.
     *
     * <p>The first table, and the last of each snapshot, have no rows and carry a {@link GpuTable#position()}. A compaction adds no rows. The
     * flux fails at a snapshot that deletes or overwrites rows, and if the position's snapshot has expired or was rolled back. The subscriber
     * owns the tables, which arrive on a thread that may block.
     */
    public Flux<GpuTable> follow(GpuContext gpu, StreamPosition position) {
        return SnapshotFollower.flux(Internals.engine(gpu), source, Internals.progress(position));
    }

    /** The schema that {@link #read} would emit, on a thread that may block. */
    public Mono<Schema> schema() {
        return frame().schema();
    }

    /** The total size of the snapshot's files, on a thread that may block. It is 0 if the snapshot's writer did not record it. */
    public Mono<Long> byteSize() {
        return source.inspect(version -> (long) version.total(SnapshotSummary.TOTAL_FILE_SIZE_PROP));
    }

    @Override
    public String toString() {
        return source.table().name();
    }
}
