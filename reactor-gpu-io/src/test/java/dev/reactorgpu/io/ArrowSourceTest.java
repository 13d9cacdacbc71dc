package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.MICROS;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import dev.reactorgpu.testing.Values;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.vector.ipc.ArrowFileReader;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ArrowSourceTest {
    private static final List<String> FOREIGN = List.of(
            "lz4.feather",
            "zstd.arrow",
            "whole.arrow.gz",
            "replaced.arrows",
            "deltas.arrows",
            "polars.ipc",
            "polars-lz4.ipc");

    private static final List<List<Object>> FOREIGN_ROWS = LongStream.range(0, 30)
            .mapToObj(n -> row(
                    n,
                    n % 4 == 0 ? null : "é".repeat((int) n),
                    n % 5 == 0 ? null : "kind " + n / 10,
                    Collections.nCopies((int) n % 3, "tag " + n % 2),
                    row((float) n, (float) -n)))
            .toList();

    @TempDir
    Path folder;

    private static Path foreign(String name) throws URISyntaxException {
        return Path.of(ArrowSourceTest.class.getResource("/arrow/" + name).toURI());
    }

    private static ArrowSource inPieces(ArrowSource source, int bytes) {
        return source.with(source.spec.withLargestPiece(bytes));
    }

    private Path put(Rig rig, String name, Schema schema, List<List<Object>> rows) throws IOException {
        WriteResult result = ArrowSink.to(folder.resolve(".scratch"))
                .write(rig.tables(schema, rows, 1_000_000))
                .block();
        return Files.move(Path.of(result.files().get(0).path()), folder.resolve(name));
    }

    @OnBothBackends
    void randomNestedTablesComeBackThroughOurReaderAndArrows(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            for (int seed = 0; seed < 24; seed++) {
                RandomTables random = new RandomTables(seed);
                Schema schema = random.schema();
                List<List<Object>> rows = random.rows(schema, new int[] {0, 1, 200}[seed % 3]);
                String file = ArrowSink.to(folder.resolve("t" + seed))
                        .compression(seed % 2 == 0 ? Compression.ZSTD : Compression.NONE)
                        .write(rig.tables(schema, rows, 70))
                        .block()
                        .files()
                        .get(0)
                        .path();
                assertThat(rig.rows(inPieces(ArrowSource.of(file), 2000).read(rig.gpu)))
                        .as("seed " + seed)
                        .isEqualTo(rows);

                List<List<Object>> theirs = new ArrayList<>();
                try (ArrowFileReader reader = new ArrowFileReader(
                        Files.newByteChannel(Path.of(file)), rig.allocator, CommonsCompressionFactory.INSTANCE)) {
                    while (reader.loadNextBatch()) {
                        theirs.addAll(Values.fromArrow(reader.getVectorSchemaRoot()));
                    }
                }
                assertThat(theirs).as("seed " + seed).isEqualTo(rows);
            }
        }
    }

    @OnBothBackends
    void filesOfPyarrowAndPolarsAreReadWithTheirCodecsDictionariesAndViews(BackendKind kind) throws Exception {
        Schema schema = schema(
                field("n", INT64),
                field("text", STRING),
                field("kind", STRING),
                listOf("tags", STRING),
                listOf("pair", FLOAT32));
        try (Rig rig = Rig.open(kind)) {
            for (String name : FOREIGN) {
                ArrowSource source = ArrowSource.of(foreign(name));
                assertThat(source.schema().block()).as(name).isEqualTo(schema);
                assertThat(rig.rows(source.read(rig.gpu))).as(name).isEqualTo(FOREIGN_ROWS);
                assertThat(rig.rows(inPieces(source, 200).select("pair", "kind").read(rig.gpu)))
                        .as(name)
                        .isEqualTo(FOREIGN_ROWS.stream()
                                .map(row -> row(row.get(4), row.get(2)))
                                .toList());
                assertThat(rig.rows(source.select().read(rig.gpu))).as(name).hasSize(30);
            }
            assertThat(rig.rows(ArrowSource.of(foreign("linked-blocks.feather")).read(rig.gpu)))
                    .isEqualTo(LongStream.range(0, 40_000)
                            .mapToObj(n -> row(n % 10))
                            .toList());
        }
    }

    @OnBothBackends
    void aBatchIsCutToTheBudgetAndSmallOnesAreJoined(BackendKind kind) throws Exception {
        try (Rig rig = Rig.open(kind)) {
            ArrowSink.to(folder).write(Numbers.tables(rig, 4, 500_000)).block();
            assertThat(rowCounts(rig, ArrowSource.of(foreign("lz4.feather")))).containsExactly(30);
        }
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(16 << 20))) {
            List<Integer> counts = rowCounts(rig, ArrowSource.of(folder));
            assertThat(counts).allMatch(rows -> rows <= (1 << 20) / Long.BYTES);
            assertThat(counts.stream().mapToInt(rows -> rows).sum()).isEqualTo(2_000_000);
            assertThat(rig.rows(ArrowSource.of(folder).read(rig.gpu).take(1))).hasSize(counts.get(0));
        }
    }

    private static List<Integer> rowCounts(Rig rig, ArrowSource source) {
        return source.read(rig.gpu)
                .as(GpuFlux.use(tables -> tables.map(GpuTable::rowCount)))
                .collectList()
                .block();
    }

    @OnBothBackends
    void filesThatDifferAreRefusedOrWidened(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            put(
                    rig,
                    "a.arrow",
                    schema(
                            field("n", new ArrowType.Int(8, false)),
                            field("x", INT32),
                            field("d", Types.decimal(5, 1)),
                            field("t", new ArrowType.Timestamp(TimeUnit.SECOND, null)),
                            Types.struct("s", true, List.of(listOf("l", FLOAT32)))),
                    List.of(
                            row(-1L, 2L, new BigDecimal("-1.5"), 3L, row(row(0.5f))),
                            row(null, null, null, null, null)));
            put(
                    rig,
                    "b.arrow",
                    schema(
                            field("X", FLOAT64),
                            field("n", INT64),
                            field("d", Types.decimal(20, 2)),
                            field("t", MICROS),
                            Types.struct("s", true, List.of(field("e", STRING), listOf("l", FLOAT64))),
                            field("late", STRING)),
                    List.of(row(0.25, -4L, new BigDecimal("0.01"), 5L, row("e", row()), "here")));

            ArrowSource source = ArrowSource.of(folder);
            assertThatThrownBy(() -> rig.rows(source.read(rig.gpu)))
                    .hasMessageContainingAll("b.arrow", "\"n\" is int64 instead of uint8", "--union-schemas");
            assertThat(rig.rows(source.unionSchemas().read(rig.gpu)))
                    .containsExactly(
                            row(255L, 2.0, new BigDecimal("-1.50"), 3_000_000L, row(row(0.5), null), null),
                            row(null, null, null, null, null, null),
                            row(-4L, 0.25, new BigDecimal("0.01"), 5L, row(row(), "e"), "here"));
            assertThatThrownBy(() ->
                            rig.rows(source.schema(schema(field("n", INT32))).read(rig.gpu)))
                    .hasMessageContainingAll("b.arrow", "\"n\" is int64, which cannot be widened to int32");
            assertThatThrownBy(() -> rig.rows(
                            source.schema(schema(Field.notNullable("n", INT64))).read(rig.gpu)))
                    .hasMessageContainingAll("a.arrow", "\"n\" holds a null");
        }
    }

    @Test
    void aFileThatIsCutShortOrIsNotArrowIsNamed() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (String name : List.of("zstd.arrow", "deltas.arrows", "whole.arrow.gz")) {
                byte[] bytes = Files.readAllBytes(foreign(name));
                for (int length : new int[] {0, 7, 100, bytes.length / 2, bytes.length - 8, bytes.length - 1}) {
                    Path file = Files.write(folder.resolve(name), Arrays.copyOf(bytes, length));
                    assertThatThrownBy(() -> rig.rows(ArrowSource.of(file).read(rig.gpu)))
                            .isInstanceOf(DatasetException.class)
                            .hasMessageContaining(file.toString());
                }
            }
            Path text = Files.writeString(folder.resolve("text.arrow"), "id,name\n1,one\n");
            assertThatThrownBy(() -> ArrowSource.of(text).schema().block())
                    .hasMessage(text + " is not an Arrow IPC file or stream.");
        }
    }

    /** Arrow has no checksums, so a changed value can pass. */
    @Test
    void damageGivesRowsOrAnErrorThatNamesTheFileAndLeaksNothing() throws Exception {
        Random random = new Random(5);
        int refused = 0;
        int rounds = Integer.getInteger("mutations", 210);
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (int round = 0; round < rounds; round++) {
                String name = FOREIGN.get(round % FOREIGN.size());
                byte[] bytes = Files.readAllBytes(foreign(name));
                bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
                Path file = Files.write(folder.resolve(name), bytes);
                try {
                    rowCounts(rig, ArrowSource.of(file));
                } catch (DatasetException e) {
                    assertThat(e).hasMessageContaining(file.toString());
                    refused++;
                }
            }
            assertThat(Internals.engine(rig.gpu).hostAllocator().getAllocatedMemory())
                    .isZero();
        }
        assertThat(refused).isGreaterThan(rounds / 5);
    }
}
