package dev.reactorgpu.iceberg.internal.scan;

import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import dev.reactorgpu.iceberg.internal.catalog.TableRef;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.SnapshotRef;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * All that a user said about a source.
 *
 * @param columns null for all
 * @param s3 null to take the table's own settings
 */
public record IcebergTableSource(
        TableRef table,
        VersionChoice choice,
        @Nullable List<String> columns,
        @Nullable S3Settings s3) implements TableSource {
    /** The live rows as a step of a plan. */
    public UnresolvedPlan plan() {
        return TableRows.plan(this);
    }

    @Override
    public Mono<TableSnapshot> open(Options options) {
        return inspect(version ->
                new IcebergSnapshot(new TableRows(version, columns, List.of(), null), options.needsStatistics()));
    }

    /** Loads the table at each subscription, on a thread that may block. */
    public <T> Mono<T> inspect(Function<TableVersion, T> question) {
        return IcebergErrors.inspect(
                "read the table " + table.name(),
                () -> question.apply(
                        choice.choose(TableVersion.of(table.name(), table.load(), SnapshotRef.MAIN_BRANCH, s3))));
    }
}
