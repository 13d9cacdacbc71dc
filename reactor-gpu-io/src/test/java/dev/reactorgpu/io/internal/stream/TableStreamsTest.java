package dev.reactorgpu.io.internal.stream;

import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.internal.arrow.ArrowStreams;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.function.Supplier;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class TableStreamsTest {
    private static final Schema SCHEMA = schema(field("s", STRING), field("x", FLOAT64), listOf("l", INT64));
    private static final List<List<Object>> ROWS =
            List.of(row("é/\"😀\"\t\u001f", -1.5, row(1L, null)), row("", Double.NaN, row()), row(null, null, null));

    @AutoClose
    private final Rig rig = Rig.open(BackendKind.CPU);

    @Test
    void arrowsOwnReaderAndOursGetTheRowsBack() throws IOException {
        Flux<byte[]> chunks = TableStreams.encode(rig.tables(SCHEMA, ROWS, 2), ArrowEncoder::new);
        assertThat(Ipc.read(join(chunks)).rows()).isEqualTo(ROWS);
        assertThat(rig.rows(
                        ArrowStreams.decode(rig.gpu, chunks, new BodyOptions(null, SizeLimit.NONE, SizeLimit.NONE))))
                .isEqualTo(ROWS);
    }

    @Test
    void jsonHasAnObjectForEachRowAtEverySubscription() {
        List<String> objects = List.of(
                "{\"s\":\"é/\\\"😀\\\"\\t\\u001F\",\"x\":-1.5,\"l\":[1,null]}",
                "{\"s\":\"\",\"x\":\"NaN\",\"l\":[]}",
                "{\"s\":null,\"x\":null,\"l\":null}");
        assertThat(text(rig.tables(SCHEMA, ROWS, 2), JsonEncoder::lines)).isEqualTo(String.join("\n", objects) + "\n");
        Flux<byte[]> array = TableStreams.encode(rig.tables(SCHEMA, ROWS, 2), JsonEncoder::array);
        for (int i = 0; i < 2; i++) {
            assertThat(join(array)).asString(UTF_8).isEqualTo("[" + String.join(",", objects) + "]");
        }
    }

    @Test
    void noNameOrValueCanForgeAnEventAndATableWithoutRowsSendsNone() {
        Schema schema = schema(field("a\n\ndata:b", STRING));
        Flux<GpuTable> tables = Flux.concat(
                rig.tables(schema, List.of(), 1),
                rig.tables(schema, List.of(row("x\r\revent:y\n\n"), row((Object) null)), 1));
        assertThat(text(tables, EventEncoder::new)).isEqualTo("""
                data:{"a\\n\\ndata:b":"x\\r\\revent:y\\n\\n"}

                data:{"a\\n\\ndata:b":null}

                """);
    }

    @Test
    void csvHasOneHeaderAndTellsNullFromEmptyText() {
        assertThat(text(rig.tables(SCHEMA, ROWS, 2), () -> new CsvEncoder(true)).split("\r\n"))
                .containsExactly("s,x,l", "\"é/\"\"😀\"\"\t\u001f\",-1.5,\"[1,null]\"", "\"\",NaN,[]", ",,");
    }

    @Test
    void csvEscapesFormulasOnlyIfTold() {
        Flux<GpuTable> tables = rig.tables(schema(field("=h", STRING)), List.of(row("+1")), 1);
        assertThat(text(tables, () -> new CsvEncoder(true))).isEqualTo("'=h\r\n'+1\r\n");
        assertThat(text(tables, () -> new CsvEncoder(false))).isEqualTo("=h\r\n+1\r\n");
    }

    @Test
    void noTablesMakeAWellFormedDocument() throws IOException {
        assertThat(text(Flux.empty(), JsonEncoder::array)).isEqualTo("[]");
        assertThat(Ipc.read(join(TableStreams.encode(Flux.empty(), ArrowEncoder::new)))
                        .rows())
                .isEmpty();
    }

    @Test
    void tablesWithOtherColumnsAreRefused() {
        Flux<GpuTable> tables = rig.tables(SCHEMA, ROWS, 2).concatWith(Numbers.tables(rig, 1, 1));
        assertThatThrownBy(() -> text(tables, JsonEncoder::lines)).hasMessageContaining("must have the same columns");
    }

    @Test
    void aCancelInTheMiddleOfATableFreesIt() {
        assertThat(join(TableStreams.encode(Numbers.tables(rig, 100, 50_000), ArrowEncoder::new)
                        .take(3)))
                .hasSizeBetween(2 * TableEncoder.CHUNK_BYTES, 3 * TableEncoder.CHUNK_BYTES);
        rig.assertNothingIsHeld();
    }

    private static String text(Flux<GpuTable> tables, Supplier<TableEncoder> encoders) {
        return new String(join(TableStreams.encode(tables, encoders)), UTF_8);
    }

    private static byte[] join(Flux<byte[]> chunks) {
        return chunks.collect(ByteArrayOutputStream::new, ByteArrayOutputStream::writeBytes)
                .block()
                .toByteArray();
    }
}
