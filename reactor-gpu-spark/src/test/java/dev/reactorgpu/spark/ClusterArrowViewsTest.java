package dev.reactorgpu.spark;

import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.OnBothBackends;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.io.TempDir;

/** Polars stores text as views, which the Arrow of Spark 4.0 supports only in part. */
class ClusterArrowViewsTest {
    @TempDir
    Path folder;

    @OnBothBackends
    void tasksReadViewsAsText(BackendKind kind) throws IOException {
        String tooLongToInline = "more than twelve bytes";
        Path file = folder.resolve("views.arrows");
        try (LocalSpark local = new LocalSpark(kind)) {
            try (VectorSchemaRoot root = VectorSchemaRoot.create(
                            schema(field("s", ArrowType.Utf8View.INSTANCE)), local.rig.allocator);
                    ArrowStreamWriter writer = new ArrowStreamWriter(root, null, Files.newOutputStream(file))) {
                ViewVarCharVector views = (ViewVarCharVector) root.getVector(0);
                views.setSafe(0, "short".getBytes(UTF_8));
                views.setSafe(2, tooLongToInline.getBytes(UTF_8));
                root.setRowCount(3);
                writer.writeBatch();
            }
            assertThat(local.rows(Frame.scan(DataFormat.ARROW.source(file.toString()))))
                    .containsExactly(row("short"), row((Object) null), row(tooLongToInline));
        }
    }
}
