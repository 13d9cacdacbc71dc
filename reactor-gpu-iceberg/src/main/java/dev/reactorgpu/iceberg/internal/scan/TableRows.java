package dev.reactorgpu.iceberg.internal.scan;

import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.iceberg.internal.catalog.IcebergErrors;
import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.iceberg.internal.type.ArrowSchemas;
import dev.reactorgpu.ops.internal.analyzer.Streaming;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.TableSource;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/**
 * Which rows and columns of a version a plan reads.
 *
 * @param columns null for all
 * @param hidden they follow the columns
 * @param files null for all of the version's
 */
public record TableRows(
        TableVersion version,
        @Nullable List<String> columns,
        List<HiddenColumn> hidden,
        @Nullable List<PlannedFile> files) {
    /** The live rows as a step of a plan. */
    public UnresolvedPlan plan() {
        return plan(options ->
                IcebergErrors.inspect("read the table " + version.name(), () -> new IcebergSnapshot(this, false)));
    }

    /** The same for a source whose snapshots are {@link IcebergSnapshot}s. */
    static UnresolvedPlan plan(TableSource source) {
        UnresolvedPlan stored = new UnresolvedPlan(source);
        return new UnresolvedPlan(Stream.of(stored), analyzer -> {
                    Plan scan = analyzer.analyze(stored);
                    return ((IcebergSnapshot) ((ScanNode) scan.node()).table()).liveRows(scan, analyzer.symbols);
                })
                .streaming(Streaming.FIRST);
    }

    /** The column of a plan that has this name. */
    public static Symbol column(Plan plan, String name) {
        return plan.symbols().stream()
                .filter(column -> column.label().equals(name))
                .findFirst()
                .orElseThrow();
    }

    /** The table's own columns that are read. */
    List<Field> fields() {
        List<NestedField> all = version.schema().columns();
        Stream<NestedField> chosen = columns == null
                ? all.stream()
                : columns.stream()
                        .map(name -> Optional.ofNullable(
                                        version.schema().asStruct().field(name))
                                .orElseThrow(() -> new DatasetException("There is no column \"" + name + "\" in "
                                        + version.name() + ". The columns are "
                                        + all.stream().map(NestedField::name).toList() + ".")));
        return chosen.map(column -> ArrowSchemas.field(column, version.name())).toList();
    }
}
