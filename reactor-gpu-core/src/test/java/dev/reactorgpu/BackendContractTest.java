package dev.reactorgpu;

import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.ArrowExport;
import dev.reactorgpu.internal.host.ArrowImport;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import dev.reactorgpu.testing.Values;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;

/** What every backend must do, checked against plain lists. */
class BackendContractTest {
    @OnBothBackends
    void everyOperationAgreesWithListsOnRandomNestedTables(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            Backend backend = Internals.engine(rig.gpu).backend();
            for (int seed = 0; seed < 60; seed++) {
                RandomTables random = new RandomTables(seed);
                Schema schema = random.schema();
                List<List<Object>> rows = random.rows(schema, 70);
                try (Owned owned = new Owned()) {
                    Batch batch = owned.add(upload(rig, schema, rows));
                    Batch empty = owned.add(upload(rig, schema, List.of()));
                    assertThat(read(rig, batch, schema)).as("seed %d", seed).isEqualTo(rows);
                    assertThat(read(rig, empty, schema)).isEmpty();

                    Batch taken = owned.add(
                            backend.take(batch, RowRanges.of(60, 70).add(3, 4).add(9, 40)));
                    List<List<Object>> expected = join(rows.subList(60, 70), rows.subList(3, 4), rows.subList(9, 40));
                    assertThat(read(rig, taken, schema)).isEqualTo(expected);
                    assertThat(read(rig, owned.add(backend.take(batch, new RowRanges())), schema))
                            .isEmpty();

                    Batch joined = owned.add(backend.concatenate(List.of(taken, empty, batch)));
                    assertThat(read(rig, joined, schema)).isEqualTo(join(expected, rows));

                    List<Batch> parts = backend.split(batch, new int[] {0, 13, 70});
                    parts.forEach(owned::add);
                    assertThat(read(rig, parts.get(0), schema)).isEqualTo(rows.subList(0, 13));
                    assertThat(read(rig, parts.get(1), schema)).isEqualTo(rows.subList(13, 70));

                    Batch two = owned.add(backend.take(batch, RowRanges.of(0, 2)));
                    assertThat(read(rig, owned.add(backend.repeat(two, new int[] {2, 1})), schema))
                            .isEqualTo(List.of(rows.get(0), rows.get(0), rows.get(1)));
                }
            }
        }
    }

    @OnBothBackends
    void groupsKeepTheirRowsInOrderAndTellSignedZeroesApart(BackendKind kind) {
        Schema schema = schema(field("a", STRING), field("b", FLOAT64), field("n", INT32));
        Random random = new Random(1);
        List<List<Object>> rows = LongStream.range(0, 5000)
                .mapToObj(n -> row(
                        row("", "x", null).get(random.nextInt(3)),
                        row(0.0, -0.0, Double.NaN, null).get(random.nextInt(4)),
                        n))
                .toList();
        try (Rig rig = Rig.open(kind);
                Owned owned = new Owned()) {
            Backend backend = Internals.engine(rig.gpu).backend();
            Batch batch = owned.add(upload(rig, schema, rows));
            Backend.Groups groups = owned.add(backend.group(owned.add(backend.select(batch, 0, 1))));
            List<List<Object>> arranged = read(rig, owned.add(backend.gather(batch, groups.order())), schema);
            int[] bounds = groups.bounds();
            assertThat(IntStream.range(1, bounds.length).mapToObj(i -> arranged.subList(bounds[i - 1], bounds[i])))
                    .containsExactlyInAnyOrderElementsOf(rows.stream()
                            .collect(Collectors.groupingBy(row -> row.subList(0, 2)))
                            .values());
        }
    }

    @SafeVarargs
    private static List<List<Object>> join(List<List<Object>>... parts) {
        return Arrays.stream(parts).flatMap(List::stream).toList();
    }

    private static Batch upload(Rig rig, Schema schema, List<List<Object>> rows) {
        try (VectorSchemaRoot root = Values.toArrow(schema, rows, rig.allocator);
                HostTable table = ArrowImport.copy(root, schema, rig.allocator)) {
            return Internals.engine(rig.gpu).backend().upload(table, schema);
        }
    }

    private static List<List<Object>> read(Rig rig, Batch batch, Schema schema) {
        try (HostTable table = Internals.engine(rig.gpu).backend().download(batch, schema, rig.allocator::buffer);
                VectorSchemaRoot root = ArrowExport.share(table, schema, rig.allocator)) {
            return Values.fromArrow(root);
        }
    }
}
