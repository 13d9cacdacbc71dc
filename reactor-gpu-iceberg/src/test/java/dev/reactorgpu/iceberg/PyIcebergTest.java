package dev.reactorgpu.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Shares a catalog with pyiceberg, in the {@code python3} on the path. */
class PyIcebergTest {
    @TempDir
    Path folder;

    @BeforeAll
    static void assumePyIceberg() throws InterruptedException {
        try {
            assumeTrue(
                    new ProcessBuilder("python3", "-c", "import pyiceberg, sqlalchemy, pyarrow")
                                    .start()
                                    .waitFor()
                            == 0,
                    "There is no pyiceberg");
        } catch (IOException e) {
            assumeTrue(false, "There is no Python");
        }
    }

    /** Returns the rows that pyiceberg sees afterwards. */
    private List<List<Object>> python(Rig rig, Warehouse warehouse, String command, int seed)
            throws IOException, InterruptedException {
        Path rows = folder.resolve("rows.parquet");
        Map<String, String> properties = new HashMap<>(warehouse.properties);
        properties.computeIfPresent("uri", (key, uri) -> uri.replaceFirst("^jdbc:sqlite:(.*)\\?.*", "sqlite:///$1"));
        properties.put("s3.region", "us-east-1");
        List<String> line = new ArrayList<>(List.of("python3", "-", command, "" + seed, rows.toString()));
        properties.forEach((key, value) -> line.add(key + "=" + value));
        Process python = new ProcessBuilder(line).redirectErrorStream(true).start();
        try (InputStream script = getClass().getResourceAsStream("/peer.py");
                OutputStream input = python.getOutputStream()) {
            script.transferTo(input);
        }
        String output = new String(python.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(python.waitFor()).as(output).isZero();
        return rig.rows(ParquetSource.of(rows).read(rig.gpu));
    }

    @ParameterizedTest
    @EnumSource(Warehouse.Kind.class)
    void eachReadsWhatTheOtherHasWritten(Warehouse.Kind catalog) throws Exception {
        int seed = Integer.getInteger("from", 0) + catalog.name().length();
        try (Rig rig = Rig.open(BackendKind.CPU);
                Warehouse warehouse = new Warehouse(folder, catalog)) {
            List<List<Object>> theirs = python(rig, warehouse, "change", seed);
            assertThat(rig.rows(warehouse.source().read(rig.gpu)))
                    .isNotEmpty()
                    .containsExactlyInAnyOrderElementsOf(theirs);

            warehouse.sink().compact(rig.gpu).block();
            Schema schema = warehouse.table().schema();
            Random random = new Random(seed);
            List<List<Object>> expected = new ArrayList<>(theirs);
            List<Record> records = new ArrayList<>();
            for (int i = 0; i < theirs.size(); i += 2) {
                Record record = Records.random(schema.asStruct(), random)
                        .copy("id", theirs.get(i).get(0));
                records.add(record);
                expected.set(i, Records.plain(schema, List.of(record)).get(0));
            }
            warehouse
                    .sink()
                    .upsertBy("id")
                    .write(Records.tables(rig, schema, records))
                    .block();
            assertThat(python(rig, warehouse, "read", seed)).containsExactlyInAnyOrderElementsOf(expected);
        }
    }

    @Test
    void itReadsOurOwnTableWithDeletionVectors() throws Exception {
        try (Rig rig = Rig.open(BackendKind.CPU);
                Warehouse warehouse = new Warehouse(folder)) {
            IcebergSink sink = warehouse
                    .sink()
                    .partitionBy("kind", "bucket(2, id)")
                    .tableProperties(Map.of("format-version", "3"))
                    .upsertBy("id");
            sink.write(Events.tables(rig, 0, 100, 1)).block();
            sink.write(Events.tables(rig, 50, 150, 2)).block();
            assertThat(python(rig, warehouse, "read", 0))
                    .containsExactlyInAnyOrderElementsOf(
                            Stream.concat(Events.rows(0, 50, 1).stream(), Events.rows(50, 150, 2).stream())
                                    .toList());
        }
    }
}
