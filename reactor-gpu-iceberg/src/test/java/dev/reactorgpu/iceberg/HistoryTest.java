package dev.reactorgpu.iceberg;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.JoinOn;
import dev.reactorgpu.ops.JoinType;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** We and Iceberg's own readers must agree on a table, whatever either has done to it. */
class HistoryTest {
    private static final int SEEDS = Integer.getInteger("seeds", 6);

    @TempDir
    Path folder;

    static Stream<Arguments> histories() {
        return Stream.of(BackendKind.CPU, BackendKind.GPU)
                .flatMap(kind -> IntStream.range(Integer.getInteger("from", 0), SEEDS)
                        .mapToObj(seed -> Arguments.of(kind, seed)));
    }

    @ParameterizedTest
    @MethodSource("histories")
    void randomHistoriesGiveIcebergsRows(BackendKind kind, int seed) throws IOException {
        run(kind, Warehouse.Kind.JDBC, seed, 24);
    }

    @ParameterizedTest
    @EnumSource(value = Warehouse.Kind.class, names = "JDBC", mode = EnumSource.Mode.EXCLUDE)
    void theyDoSoOverRestAndOnS3(Warehouse.Kind catalog) throws IOException {
        run(BackendKind.CPU, catalog, 100 + catalog.name().length(), 16);
    }

    private void run(BackendKind kind, Warehouse.Kind catalog, int seed, int steps) throws IOException {
        Random random = new Random(31L * seed * seed + seed);
        try (Rig rig = Rig.open(kind);
                Warehouse warehouse = new Warehouse(folder, catalog)) {
            Table table = warehouse.create(RandomHistory.FIRST, seed % 6 == 5 ? 1 : 2 + seed % 2);
            JavaPeer peer = new JavaPeer(table);
            RandomHistory history = new RandomHistory(table, random);
            Map<Long, List<List<Object>>> bySnapshot = new LinkedHashMap<>();
            try {
                for (int step = 0; step < steps; step++) {
                    history.step();
                    if (step % 3 == 2) {
                        if (table.currentSnapshot().schemaId() == table.schema().schemaId()) {
                            bySnapshot.put(table.currentSnapshot().snapshotId(), peer.rows());
                        }
                        compare(rig, warehouse, peer.rows(), random);
                    }
                    if (step % 6 == 5) {
                        write(rig, warehouse, history, peer, random);
                    }
                }
                bySnapshot.forEach((id, rows) -> assertThat(
                                rig.rows(warehouse.source().snapshot(id).read(rig.gpu)))
                        .containsExactlyInAnyOrderElementsOf(rows));
            } catch (RuntimeException | AssertionError e) {
                throw new AssertionError("Seed " + seed + " after " + history.log, e);
            }
        }
    }

    /** Also with a filter on a column's value, and in a join, for which the planner reads the footers first. */
    private static void compare(Rig rig, Warehouse warehouse, List<List<Object>> expected, Random random) {
        Frame all = warehouse.source().frame();
        assertThat(rig.rows(all.toFlux(rig.gpu))).containsExactlyInAnyOrderElementsOf(expected);
        List<NestedField> columns = warehouse.table().schema().columns();
        for (int i = 0; i < columns.size() && !expected.isEmpty(); i++) {
            int at = i;
            Object value = expected.get(random.nextInt(expected.size())).get(i);
            Expr column = col(columns.get(i).name());
            if (value == null
                    || Set.of("int", "long", "string")
                            .contains(columns.get(i).type().toString())
                    || value instanceof BigDecimal) {
                Frame matching = all.filter(value == null ? column.isNull() : column.eq(value));
                Frame ids = warehouse.source().select("id").frame();
                assertThat(rig.rows(
                                (random.nextBoolean() ? matching : matching.join(ids, JoinType.SEMI, JoinOn.on("id")))
                                        .toFlux(rig.gpu)))
                        .as("where %s is %s", column, value)
                        .containsExactlyInAnyOrderElementsOf(expected.stream()
                                .filter(row -> Objects.equals(row.get(at), value))
                                .toList());
            }
        }
    }

    /** One of our own commits, which Iceberg's reader must see as what it is meant to be. */
    private static void write(Rig rig, Warehouse warehouse, RandomHistory history, JavaPeer peer, Random random) {
        List<List<Object>> expected = new ArrayList<>(peer.rows());
        Schema schema = peer.table().schema();
        int id = schema.columns().indexOf(schema.findField("id"));
        int choice = random.nextInt(3);
        if (choice == 0) {
            history.log.add("our compaction");
            warehouse.sink().compact(rig.gpu).block();
            assertThat(peer.files())
                    .allMatch(task -> task.spec().equals(peer.table().spec())
                            && task.deletes().isEmpty());
        } else {
            boolean upserts = choice == 1 && TableUtil.formatVersion(peer.table()) > 1 && !expected.isEmpty();
            history.log.add(upserts ? "our upsert" : "our append");
            List<Record> records = history.newRecords();
            List<List<Object>> old = expected.stream()
                    .sorted(Comparator.comparing(row -> (Long) row.get(id)))
                    .toList();
            records.stream()
                    .filter(record -> upserts && random.nextBoolean())
                    .forEach(record -> record.setField("id", history.any(old).get(id)));
            for (List<Object> row : Records.plain(schema, records)) {
                expected.removeIf(other -> other.get(id).equals(row.get(id)));
                expected.add(row);
            }
            (upserts ? warehouse.sink().upsertBy("id") : warehouse.sink().mode(WriteMode.APPEND))
                    .write(Records.tables(rig, schema, records))
                    .block();
        }
        assertThat(peer.rows()).containsExactlyInAnyOrderElementsOf(expected);
    }
}
