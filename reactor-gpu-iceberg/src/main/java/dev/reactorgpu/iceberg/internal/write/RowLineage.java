package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.iceberg.internal.catalog.TableVersion;
import dev.reactorgpu.iceberg.internal.scan.HiddenColumn;
import dev.reactorgpu.iceberg.internal.scan.PlannedFile;
import dev.reactorgpu.iceberg.internal.scan.TableRows;
import dev.reactorgpu.iceberg.internal.type.ArrowSchemas;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.OpsInternals;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import java.util.List;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.MetadataColumns;

/** From format version 3 on, a row that moves to another file keeps its id and the sequence number of its last change. */
final class RowLineage {
    private RowLineage() {}

    static boolean isKept(TableVersion version) {
        return version.metadata().formatVersion() >= 3;
    }

    /** The live rows of some files, followed by the two columns. A row that does not store them inherits them from its file. */
    static UnresolvedPlan rows(TableVersion version, List<PlannedFile> files) {
        List<HiddenColumn> hidden = List.of(
                HiddenColumn.stored(ArrowSchemas.field(MetadataColumns.ROW_ID, version.name())),
                HiddenColumn.stored(ArrowSchemas.field(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER, version.name())),
                HiddenColumn.ofFile(HiddenColumn.name(version, "first row"), ContentFile::firstRowId),
                HiddenColumn.ofFile(HiddenColumn.position(version), file -> null),
                HiddenColumn.ofFile(
                        HiddenColumn.name(version, "changed"),
                        file -> file.firstRowId() == null ? null : file.dataSequenceNumber()));
        List<String> names =
                hidden.stream().map(column -> column.field().getName()).toList();
        return OpsInternals.plan(OpsInternals.frame(new TableRows(version, null, hidden, files).plan())
                .with(
                        Expr.coalesce(
                                        Expr.col(names.get(0)),
                                        Expr.col(names.get(2)).plus(Expr.col(names.get(3))))
                                .as(names.get(0)),
                        Expr.coalesce(Expr.col(names.get(1)), Expr.col(names.get(4)))
                                .as(names.get(1)))
                .drop(names.get(2), names.get(3), names.get(4)));
    }
}
