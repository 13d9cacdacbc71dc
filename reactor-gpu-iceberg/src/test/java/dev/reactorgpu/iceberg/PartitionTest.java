package dev.reactorgpu.iceberg;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.TimestampNanoType;
import org.apache.iceberg.types.Types.UUIDType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Our partitions and metrics, against those of Iceberg's own code for the same rows. */
class PartitionTest {
    private static final List<Type> TYPES = Stream.concat(
                    RandomHistory.PRIMITIVES.stream(),
                    Stream.of(TimestampNanoType.withZone(), TimestampNanoType.withoutZone()))
            .toList();

    @TempDir
    Path folder;

    static Stream<Arguments> types() {
        return Stream.of(BackendKind.CPU, BackendKind.GPU)
                .flatMap(kind -> TYPES.stream().map(type -> Arguments.of(kind, type)));
    }

    /** Each transform has a column of its own, since a column can have only one of time. */
    @ParameterizedTest
    @MethodSource("types")
    void everyTransformEqualsIcebergs(BackendKind kind, Type type) {
        List<Transform<Object, ?>> transforms = Stream.<Transform<Object, ?>>of(
                        Transforms.identity(),
                        Transforms.bucket(1_000_003),
                        Transforms.truncate(3),
                        Transforms.year(),
                        Transforms.month(),
                        Transforms.day(),
                        Transforms.hour(),
                        Transforms.alwaysNull())
                .filter(transform -> transform.canTransform(type))
                .toList();
        Schema schema = new Schema(IntStream.range(0, transforms.size())
                .mapToObj(i -> optional(i + 1, "c" + i, type))
                .toList());
        Random random = new Random(1);
        List<Record> records = Stream.generate(() -> Records.random(schema.asStruct(), random))
                .limit(30)
                .toList();
        try (Rig rig = Rig.open(kind);
                Warehouse warehouse = new Warehouse(folder)) {
            String fields = IntStream.range(0, transforms.size())
                    .mapToObj(i -> "{\"source-id\": " + (i + 1) + ", \"name\": \"p" + i + "\", \"transform\": \""
                            + transforms.get(i) + "\"}")
                    .collect(Collectors.joining(","));
            JavaPeer peer = new JavaPeer(warehouse.create(
                    schema, PartitionSpecParser.fromJson(schema, "{\"spec-id\": 0, \"fields\": [" + fields + "]}"), 3));
            warehouse.sink().write(Records.tables(rig, schema, records)).block();

            PartitionSpec spec = peer.table().spec();
            assertThat(peer.files().stream()
                            .collect(Collectors.groupingBy(
                                    task -> spec.partitionToPath(task.partition()),
                                    Collectors.summingLong(task -> task.file().recordCount()))))
                    .isEqualTo(records.stream()
                            .collect(Collectors.groupingBy(
                                    record -> spec.partitionToPath(peer.partitionOf(record)), Collectors.counting())));
            assertThat(peer.rows()).containsExactlyInAnyOrderElementsOf(Records.plain(schema, records));
            assertThat(rig.rows(warehouse.source().read(rig.gpu)))
                    .containsExactlyInAnyOrderElementsOf(Records.plain(schema, records));
        }
    }

    /** With many rows, the GPU's own encoder gives the statistics. */
    @ParameterizedTest
    @CsvSource({"CPU, 300", "GPU, 300", "GPU, 200000"})
    void metricsEqualIcebergs(BackendKind kind, int rows) throws IOException {
        Schema schema = new Schema(IntStream.range(0, TYPES.size())
                .mapToObj(i -> optional(i + 1, "c" + i, TYPES.get(i)))
                .toList());
        Random random = new Random(2);
        List<Record> records = Stream.generate(() -> Records.random(schema.asStruct(), random))
                .limit(rows)
                .toList();
        records.stream()
                .filter(record -> Objects.equals(record.get(3), Float.NaN))
                .forEach(record -> record.set(3, 1f));
        try (Rig rig = Rig.open(kind);
                Warehouse warehouse = new Warehouse(folder)) {
            JavaPeer peer = new JavaPeer(warehouse.create(schema, 3));
            warehouse.sink().write(Records.tables(rig, schema, records)).block();

            DataFile ours = peer.files().get(0).file();
            DataFile theirs = peer.write(records).get(0);
            assertThat(ours.splitOffsets())
                    .startsWith(theirs.splitOffsets().get(0))
                    .isSorted();
            assertThat(ours.valueCounts()).isEqualTo(theirs.valueCounts());
            assertThat(ours.nullValueCounts()).isEqualTo(theirs.nullValueCounts());
            assertThat(ours.columnSizes()).containsOnlyKeys(theirs.columnSizes().keySet());
            assertThat(ours.nanValueCounts())
                    .as("the doubles have NaNs, which are not counted")
                    .isEqualTo(Map.of(4, 0L));
            Set<Integer> bounded = new HashSet<>(theirs.lowerBounds().keySet());
            bounded.removeAll(List.of(5, TYPES.indexOf(UUIDType.get()) + 1));
            assertThat(ours.lowerBounds())
                    .containsOnlyKeys(bounded)
                    .allSatisfy((id, bound) -> assertThat(bound)
                            .as("c" + (id - 1))
                            .isEqualTo(theirs.lowerBounds().get(id)));
            assertThat(ours.upperBounds())
                    .containsOnlyKeys(bounded)
                    .allSatisfy((id, bound) -> assertThat(bound)
                            .as("c" + (id - 1))
                            .isEqualTo(theirs.upperBounds().get(id)));
            assertThat(peer.rows()).isEqualTo(Records.plain(schema, records));
        }
    }
}
