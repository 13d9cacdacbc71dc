package dev.reactorgpu.spark;

import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The logical types that Spark 4.0's Parquet structures lack. They are spelled in Thrift's bytes, so any Spark can run this. */
class ClusterLogicalTypesTest {
    private static final String VARIANT = "\u000c \u0013\u0001\0\0";
    private static final String GEOMETRY = "\u000c\"\u0018\tEPSG:3857\0\0";
    private static final String GEOGRAPHY = "\u000c$\u0018\tEPSG:4326\u0015\u0008\0\0";
    private static final String FROM_THE_FUTURE = "\u000c~\u0018\tEPSG:3857\0\0";
    private static final String TYPE_ORDER = "\u001c\0\0";
    private static final String FUTURE_ORDER = "\u009c\0\0";

    private static final ArrowType BYTES = ArrowType.Binary.INSTANCE;
    private static final Schema SCHEMA = schema(
            field("n", INT64),
            annotated("flat", GEOMETRY, BYTES),
            annotated("round", GEOGRAPHY, BYTES),
            annotated("any", VARIANT, ArrowType.Struct.INSTANCE, field("metadata", BYTES), field("value", BYTES)));

    @TempDir
    Path folder;

    private static Field annotated(String name, String logical, ArrowType type, Field... children) {
        Map<String, String> metadata =
                Map.of("PARQUET:logical_type", Base64.getEncoder().encodeToString(logical.getBytes(ISO_8859_1)));
        return new Field(name, new FieldType(true, type, null, metadata), List.of(children));
    }

    private Path write(Rig rig) {
        String bytes = "0102";
        WriteResult result = ParquetSink.to(folder.resolve("in"))
                .write(rig.tables(SCHEMA, List.of(row(1L, bytes, bytes, row(bytes, bytes))), 1))
                .block();
        return Path.of(result.files().get(0).path());
    }

    private static void replace(Path file, String logical, String other) throws IOException {
        String content = Files.readString(file, ISO_8859_1);
        assertThat(content).contains(logical);
        Files.writeString(file, content.replace(logical, other), ISO_8859_1);
    }

    @OnBothBackends
    void aCopyKeepsThemAndGivesShapesNoLimits(BackendKind kind) throws IOException {
        try (LocalSpark local = new LocalSpark(kind)) {
            ParquetSource source = ParquetSource.of(write(local.rig));
            WriteResult result = local.cluster
                    .write(Frame.scan(source), ParquetSink.to(folder.resolve("out")))
                    .block();
            Path copy = Path.of(result.files().get(0).path());

            assertThat(Files.readString(copy, ISO_8859_1)).contains(VARIANT, GEOMETRY, GEOGRAPHY);
            assertThat(ParquetSource.of(copy).schema().block()).isEqualTo(SCHEMA);
            assertThat(local.rows(Frame.scan(ParquetSource.of(copy))))
                    .hasSize(1)
                    .isEqualTo(local.rig.rows(source.read(local.rig.gpu)));
            ByteBuffer file = ByteBuffer.wrap(Files.readAllBytes(copy)).order(ByteOrder.LITTLE_ENDIAN);
            assertThat(Footer.parse(file).row_groups.get(0).columns)
                    .extracting(column -> column.meta_data.statistics.isSetMin_value())
                    .startsWith(true, false, false);
        }
    }

    @Test
    void aVariantThatIsNoGroupIsRefused() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Path file = write(rig);
            replace(file, GEOMETRY, GEOMETRY.replace('"', ' '));
            assertThatThrownBy(() -> rig.rows(ParquetSource.of(file).read(rig.gpu)))
                    .hasMessageContainingAll("flat", "BYTE_ARRAY annotated as VARIANT");
        }
    }

    @Test
    void aTypeThatNoStructuresKnowIsReadAsItsPhysicalType() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Path file = write(rig);
            replace(file, GEOMETRY, FROM_THE_FUTURE);
            assertThat(ParquetSource.of(file).schema().block().findField("flat"))
                    .isEqualTo(field("flat", BYTES));
        }
    }

    /** A compaction keeps a copy of each file that it replaces, and writes a footer for that. */
    @Test
    void filesWithATypeAndAnOrderThatNoStructuresKnowAreCompacted() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Path file = write(rig);
            replace(file, GEOMETRY, FROM_THE_FUTURE);
            replace(file, TYPE_ORDER + TYPE_ORDER, TYPE_ORDER + FUTURE_ORDER);
            Files.copy(file, file.resolveSibling("twin.parquet"));
            assertThat(ParquetSink.to(file.getParent()).compact(rig.gpu).block().replacedFileCount())
                    .isEqualTo(2);
            assertThat(rig.rows(
                            ParquetSource.of(file.getParent()).select("flat").read(rig.gpu)))
                    .containsExactly(row("0102"), row("0102"));
        }
    }
}
