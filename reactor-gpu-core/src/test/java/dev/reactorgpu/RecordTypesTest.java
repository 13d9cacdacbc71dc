package dev.reactorgpu;

import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Profiles;
import dev.reactorgpu.testing.Profiles.Profile;
import dev.reactorgpu.testing.Profiles.Tier;
import dev.reactorgpu.testing.Rig;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.apache.arrow.memory.util.Float16;
import org.apache.arrow.vector.Float2Vector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class RecordTypesTest {
    record Floats(float[] value) {}

    record Text(String value) {}

    private static <R extends Record> R read(GpuTable table, Class<R> type) {
        return Flux.just(table).as(GpuFlux.rows(type)).blockLast();
    }

    private static <R extends Record> R convert(Rig rig, Record from, Class<R> to) {
        return read(tableOf(rig, from.getClass(), from), to);
    }

    private static <R extends Record> GpuTable tableOf(Rig rig, Class<R> type, Record record) {
        return rig.gpu.fromRecords(type, List.of(type.cast(record)));
    }

    @OnBothBackends
    void everyTypeSurvivesTheDeviceNestedAndNull(BackendKind kind) {
        List<Profile> profiles = Profiles.random(1, 300);
        try (Rig rig = Rig.open(kind)) {
            Flux<GpuTable> batched = Flux.fromIterable(profiles)
                    .transform(MicroBatches.of(rig.gpu, Profile.class).maxRows(23));
            for (Flux<GpuTable> tables : List.of(batched, Flux.just(rig.gpu.fromRecords(Profile.class, profiles)))) {
                assertThat(tables.transform(GpuFlux.map(() -> Numbers.IDENTITY))
                                .as(GpuFlux.rows(Profile.class))
                                .map(Profiles::spell)
                                .collectList()
                                .block())
                        .isEqualTo(profiles.stream().map(Profiles::spell).toList());
            }
        }
    }

    @Test
    void eachComponentHasItsColumn() {
        record Point(short x, Byte y) {}
        record All(
                boolean flag,
                Integer boxed,
                double real,
                String text,
                byte[] bytes,
                @Digits(precision = 5, scale = 2) BigDecimal price,
                LocalDate day,
                Instant at,
                LocalDateTime local,
                List<Float> list,
                Point point,
                float[] vector,
                char[] letters,
                long[][] matrix,
                Tier tier,
                UUID id,
                OffsetDateTime seen,
                Map<String, Integer> counts) {}
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            List<Field> fields = MicroBatches.of(rig.gpu, All.class).schema().getFields();
            assertThat(fields.stream().map(field -> Types.describe(field) + (field.isNullable() ? "?" : "")))
                    .containsExactly(
                            "bool",
                            "int32?",
                            "float64",
                            "string?",
                            "binary?",
                            "decimal(5,2)?",
                            "date?",
                            "timestamp(us,UTC)?",
                            "timestamp(us)?",
                            "list<float32>?",
                            "struct<x:int16,y:int8>?",
                            "list<float32>?",
                            "list<uint16>?",
                            "list<list<int64>>?",
                            "string?",
                            "binary(16)?",
                            "timestamp(us,UTC)?",
                            "map<string,int32>?");
        }
    }

    @Test
    void otherReadersSeeTheUsualValues() {
        record Typed(UUID id, Tier tier, OffsetDateTime seen, float[] vector, boolean[] flags) {}
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Typed typed = new Typed(
                    UUID.fromString("00112233-4455-6677-8899-aabbccddeeff"),
                    Tier.PAID,
                    OffsetDateTime.parse("2026-03-01T05:30:00.0000019+05:30"),
                    new float[] {1.5f, -2},
                    new boolean[] {false, true});
            assertThat(Flux.just(tableOf(rig, Typed.class, typed))
                            .as(GpuFlux.rows())
                            .blockLast()
                            .values())
                    .containsExactly(
                            HexFormat.of().parseHex("00112233445566778899aabbccddeeff"),
                            "PAID",
                            Instant.parse("2026-03-01T00:00:00.000001Z"),
                            List.of(1.5f, -2f),
                            List.of(false, true));
        }
    }

    @Test
    void anOffsetComesFromTheZoneOfTheColumn() {
        record Seen(OffsetDateTime at) {}
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(read(timestamp(rig, "Asia/Kolkata"), Seen.class).at()).hasToString("1970-01-01T05:31+05:30");
            assertThatThrownBy(() -> read(timestamp(rig, null), Seen.class))
                    .hasMessage("Column \"at\" is timestamp(s), which OffsetDateTime cannot hold.");
            assertThatThrownBy(() -> read(timestamp(rig, "Atlantis"), Seen.class))
                    .hasMessage("Column \"at\" has the unknown time zone \"Atlantis\". Use Instant.");
        }
    }

    private static GpuTable timestamp(Rig rig, String zone) {
        return rig.table(schema(field("at", new ArrowType.Timestamp(TimeUnit.SECOND, zone))), List.of(row(60L)));
    }

    @Test
    void arraysWidenTheirElementsButLoseNone() {
        record Doubles(double[] value) {}
        record Shorts(short[] value) {}
        record Chars(char[] value) {}
        record Ints(int[] value) {}
        record Longs(long[] value) {}
        record Boxed(List<Float> value) {}
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Chars unsigned = new Chars(new char[] {Character.MAX_VALUE});
            assertThat(convert(rig, new Floats(new float[] {0.1f}), Doubles.class).value)
                    .containsExactly(0.1f);
            assertThat(convert(rig, new Shorts(new short[] {-1, 2}), Longs.class).value)
                    .containsExactly(-1, 2);
            assertThat(convert(rig, unsigned, Ints.class).value).containsExactly(65_535);
            assertThatThrownBy(() -> convert(rig, unsigned, Shorts.class))
                    .hasMessage("Column \"value\" is list<uint16>, which short[] cannot hold.");
            assertThatThrownBy(() -> convert(rig, new Doubles(new double[0]), Floats.class))
                    .hasMessage("Column \"value\" is list<float64>, which float[] cannot hold.");
            assertThatThrownBy(() -> convert(rig, new Boxed(Arrays.asList(1f, null)), Floats.class))
                    .hasMessage("Column \"value\" holds a list with a null, which float[] cannot hold. Use a List.");
        }
    }

    @Test
    void halfPrecisionVectorsAreReadAsFloats() {
        Field halves =
                Types.list("value", true, field("element", new ArrowType.FloatingPoint(FloatingPointPrecision.HALF)));
        try (Rig rig = Rig.open(BackendKind.CPU);
                VectorSchemaRoot root = VectorSchemaRoot.create(schema(halves), rig.allocator)) {
            ListVector lists = (ListVector) root.getVector(0);
            lists.startNewValue(0);
            ((Float2Vector) lists.getDataVector()).setSafe(0, Float16.toFloat16(-1.25f));
            lists.endValue(0, 1);
            root.setRowCount(1);
            assertThat(read(rig.gpu.fromArrow(root), Floats.class).value).containsExactly(-1.25f);
        }
    }

    @Test
    void textIsAConstantOrAUuidOnlyIfItSpellsOne() {
        record Constant(Tier value) {}
        record Id(UUID value) {}
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(convert(rig, new Text("00000000-0000-0001-0000-00000000000A"), Id.class).value)
                    .isEqualTo(new UUID(1, 10));
            assertThatThrownBy(() -> convert(rig, new Text("1-2-3-4-5"), Id.class))
                    .hasMessage("Column \"value\" holds \"1-2-3-4-5\", which UUID cannot hold.");
            assertThatThrownBy(() -> convert(rig, new Text("paid"), Constant.class))
                    .hasMessage("Column \"value\" holds \"paid\", which Tier cannot hold.");
        }
    }

    record Tree(Map<String, Tree> children) {}

    @Test
    void whatCannotBeAColumnIsNamed() {
        record Tags(Map<String, String> tags) {}
        record Unique(Set<String> names) {}
        record Broken(int count) {
            @Override
            @SuppressWarnings("UnusedMethod")
            public int count() {
                throw new IllegalStateException("closed");
            }
        }
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThatThrownBy(() -> tableOf(rig, Tags.class, new Tags(Collections.singletonMap(null, "x"))))
                    .hasMessage("Column \"tags\" is a map, which cannot hold a null key.");
            assertThatThrownBy(() -> tableOf(rig, Broken.class, new Broken(1)))
                    .hasMessage("Component \"count\" could not be read.")
                    .hasRootCauseMessage("closed");
            assertThatThrownBy(() -> MicroBatches.of(rig.gpu, Unique.class))
                    .hasMessage("Component \"names\" is a Set, which cannot become a column.");
            assertThatThrownBy(() -> MicroBatches.of(rig.gpu, Tree.class))
                    .hasMessage("Column \"children\" is nested more than 32 levels deep.");
        }
    }

    @Test
    void aRecordsSizeIsWhatItTakesInATable() {
        record Inner(String name, long id) {}
        record Sized(int n, float[] vector, Map<String, Inner> parts, List<Short> shorts, Tier tier, UUID id) {}
        RecordWriter writer = RecordWriter.of(Sized.class);
        Sized full = new Sized(
                1, new float[10], Map.of("ab", new Inner("cde", 1)), List.of((short) 1), Tier.FREE, new UUID(1, 2));
        try (Rig rig = Rig.open(BackendKind.CPU);
                GpuTable one = rig.gpu.fromRecords(Sized.class, List.of(full));
                GpuTable two = rig.gpu.fromRecords(Sized.class, List.of(full, full))) {
            assertThat(writer.bytes(full))
                    .isEqualTo(two.handle().bytes() - one.handle().bytes());
        }
    }
}
