package dev.reactorgpu.ops.internal.source.file;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.SequentialSource;
import dev.reactorgpu.io.internal.commit.ReadSet;
import dev.reactorgpu.io.internal.filescan.FileDataset;
import dev.reactorgpu.io.internal.filescan.FileScan;
import dev.reactorgpu.io.internal.filescan.FileScanSpec;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.StoredSnapshot;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import dev.reactorgpu.ops.internal.source.TableStatistics;
import dev.reactorgpu.ops.internal.source.parquet.ParquetFilters;
import dev.reactorgpu.ops.internal.source.parquet.ParquetTableSource;
import java.util.List;
import java.util.function.LongToIntFunction;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Files that are read from front to back. It parses only the columns that a plan needs, and skips the folders that it rules out. */
public record FileTableSource(FileScanSpec spec) implements TableSource {
    /** The source for files of any format. */
    public static TableSource of(FileSource source) {
        return source instanceof ParquetSource parquet
                ? new ParquetTableSource(parquet)
                : new FileTableSource(IoInternals.spec((SequentialSource<?>) source));
    }

    @Override
    public Mono<TableSnapshot> open(Options options) {
        return Mono.deferContextual(context -> FileDataset.open(spec, ReadSet.listenerIn(context)))
                .map(dataset -> {
                    if (dataset.all().getFields().isEmpty()) {
                        throw new DatasetException("Cannot query " + String.join(", ", spec.locations())
                                + ": no columns were found. Use schema() to declare them.");
                    }
                    return new FileSnapshot(dataset, dataset.schema(spec.columns()));
                });
    }

    /** The files that one listing found, or a split of them. */
    private record FileSnapshot(FileDataset dataset, Schema schema) implements StoredSnapshot {
        @Override
        public String name() {
            return "Scan";
        }

        @Override
        public String origin() {
            return "A source of " + dataset.spec().format().displayName() + " files";
        }

        @Override
        public TableStatistics statistics() {
            return TableStatistics.UNKNOWN;
        }

        @Override
        public Flux<TableHandle> read(Engine engine, ScanRequest request) {
            Supplier<List<ColumnPredicate>> late = request.hints().dynamicFilters();
            return FileScan.flux(
                    engine,
                    dataset.spec(),
                    () -> pruned(Lists.concat(request.conditions(), late == null ? List.of() : late.get())),
                    request.columns());
        }

        @Override
        public List<TableSnapshot> split(ScanRequest request, LongToIntFunction count) {
            FileDataset wanted = pruned(request.conditions());
            return wanted.cut(count.applyAsInt(wanted.bytes())).stream()
                    .<TableSnapshot>map(part -> new FileSnapshot(part, schema))
                    .toList();
        }

        private FileDataset pruned(List<ColumnPredicate> conditions) {
            return dataset.pruned(IoInternals.all(ParquetFilters.of(conditions)));
        }
    }
}
