package dev.reactorgpu.iceberg.internal.scan;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import dev.reactorgpu.iceberg.internal.catalog.TableStorage;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.scan.DatasetFooters;
import dev.reactorgpu.io.internal.scan.ParquetScanSpec;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.RowFetcher;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.StoredSnapshot;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import dev.reactorgpu.ops.internal.source.parquet.ParquetSnapshot;
import dev.reactorgpu.ops.internal.source.parquet.ParquetTableSource;
import java.util.List;
import java.util.Optional;
import java.util.function.LongToIntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** The data files of one version, without the rows that are deleted by position. Each scan asks the manifests which files it needs. */
final class IcebergSnapshot implements StoredSnapshot {
    /** Up to so many files, the order of joins is worth reading all manifests. */
    private static final int MOST_FILES_FOR_MANIFESTS = 10_000;

    /** And up to so many it is worth all footers, which also tell of row groups and of text. */
    private static final int MOST_FILES_FOR_FOOTERS = 256;

    private static final int MOST_FILES_FOR_TOP = 1024;

    private final TableVersion version;
    private final TableFiles files;
    private final EqualityDeletes equalityDeletes;
    private final int outputColumns;
    private final TableStatistics statistics;

    /** All the files, if they have been listed. */
    private final @Nullable List<PlannedFile> listed;

    private final @Nullable DatasetFooters footers;

    /** It blocks. */
    IcebergSnapshot(TableRows rows, boolean needsStatistics) {
        version = rows.version();
        boolean lists =
                needsStatistics && version.total(SnapshotSummary.TOTAL_DATA_FILES_PROP) <= MOST_FILES_FOR_MANIFESTS;
        listed = rows.files() == null && lists
                ? PlannedFile.plan(version, Expressions.alwaysTrue(), true)
                : rows.files();
        List<Field> columns = rows.fields();
        outputColumns = columns.size() + rows.hidden().size();
        equalityDeletes = new EqualityDeletes(
                version, columns, listed == null ? EqualityDeletes.in(version) : EqualityDeletes.applyingTo(listed));
        files = new TableFiles(version, columns, Lists.concat(rows.hidden(), equalityDeletes.hiddenColumns()));
        footers = needsStatistics && listed != null ? footersOf(listed) : null;
        if (footers != null) {
            statistics = ParquetTableSource.statistics(footers);
        } else {
            statistics =
                    listed != null ? ManifestStatistics.of(version, listed) : ManifestStatistics.ofSummary(version);
        }
    }

    private @Nullable DatasetFooters footersOf(List<PlannedFile> all) {
        try {
            return all.size() <= MOST_FILES_FOR_FOOTERS
                    ? completeFooters(files.ofData(all, null), MOST_FILES_FOR_FOOTERS)
                    : null;
        } catch (GpuException e) {
            // The fault may be in a file or a column that the query never reads. If not, its scan reports it.
            return null;
        }
    }

    private static @Nullable DatasetFooters completeFooters(ParquetScanSpec spec, int mostFiles) {
        DatasetFooters found = DatasetFooters.of(spec, ReadSet.ListingListener.NONE, mostFiles, false);
        return found.isComplete() ? found : null;
    }

    /** Takes a scan of all its columns. */
    Plan liveRows(Plan scan, SymbolAllocator symbols) {
        return equalityDeletes.apply(scan, symbols).select(scan.symbols().subList(0, outputColumns));
    }

    @Override
    public String name() {
        return "Scan of " + version.name();
    }

    @Override
    public String origin() {
        return "The table " + version.name();
    }

    @Override
    public Schema schema() {
        return files.schema();
    }

    @Override
    public TableStatistics statistics() {
        return statistics;
    }

    @Override
    public Flux<TableHandle> read(Engine engine, ScanRequest request) {
        return IcebergErrors.inspect(action(), () -> narrowed(request))
                .flatMapMany(parquet -> parquet.read(engine, request));
    }

    private ParquetSnapshot narrowed(ScanRequest request) {
        List<PlannedFile> wanted = matching(request);
        if (footers != null) {
            return parquet(
                    files.ofData(wanted, null),
                    footers.only(wanted.stream()
                            .map(planned -> TableStorage.path(planned.file().location()))
                            .collect(Collectors.toSet())));
        }
        ParquetScanSpec spec = files.ofData(wanted, request.columns());
        return parquet(spec, completeFooters(spec, request.hints().preference() == null ? 0 : MOST_FILES_FOR_TOP));
    }

    private List<PlannedFile> matching(ScanRequest request) {
        Supplier<List<ColumnPredicate>> late = request.hints().dynamicFilters();
        Expression filter =
                Filters.of(version, Lists.concat(request.conditions(), late == null ? List.of() : late.get()));
        List<PlannedFile> wanted = listed == null
                ? PlannedFile.plan(version, filter, false)
                : PlannedFile.matching(version, listed, filter);
        equalityDeletes.requireKnown(wanted);
        return wanted;
    }

    private ParquetSnapshot parquet(ParquetScanSpec spec, @Nullable DatasetFooters known) {
        return new ParquetSnapshot(IoInternals.source(spec), files.schema(), statistics, known);
    }

    @Override
    public List<TableSnapshot> split(ScanRequest request, LongToIntFunction count) {
        return IcebergErrors.guarded(
                action(),
                () -> parquet(files.ofData(matching(request), null), null).split(request, count));
    }

    @Override
    public Optional<RowFetcher> fetcher() {
        return footers == null
                ? Optional.empty()
                : parquet(files.ofData(List.of(), null), footers).fetcher();
    }

    private String action() {
        return "read the table " + version.name();
    }
}
