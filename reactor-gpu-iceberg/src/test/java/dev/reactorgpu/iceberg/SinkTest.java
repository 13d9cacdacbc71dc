package dev.reactorgpu.iceberg;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.CompactionResult;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.rest.RestServer;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

class SinkTest extends IcebergTestBase {
    private WriteResult write(IcebergSink sink, long from, long to, int n) {
        return sink.write(Events.tables(rig, from, to, n)).block();
    }

    private List<List<Object>> rows() {
        return new JavaPeer(warehouse.table()).rows();
    }

    private Flux<GpuTable> oneRow(List<Field> fields, Object... values) {
        return rig.tables(new org.apache.arrow.vector.types.pojo.Schema(fields), List.of(Arrays.asList(values)), 1);
    }

    @Test
    void theFirstCommitCreatesTheTable() {
        TableIdentifier name = TableIdentifier.of("other", "t");
        WriteResult result = write(
                IcebergSink.to(warehouse.catalog, name)
                        .partitionBy("KIND", "truncate( 10 , id)")
                        .tableProperties(Map.of("format-version", "3"))
                        .maxFileRows(3),
                0,
                12,
                1);

        Table table = warehouse.catalog.loadTable(name);
        assertThat(table.spec().fields())
                .extracting(field -> field.transform().toString())
                .containsExactly("identity", "truncate[10]");
        assertThat(TableUtil.formatVersion(table)).isEqualTo(3);
        assertThat(table.snapshots()).hasSize(1);
        assertThat(new JavaPeer(table).rows()).containsExactlyInAnyOrderElementsOf(Events.rows(0, 12, 1));
        assertThat(result.files()).hasSize(6).allMatch(file -> file.rowCount() <= 3);
        assertThat(result.files().get(0).keyValues())
                .containsExactly(Map.entry("kind", "k0"), Map.entry("id_trunc", "0"));
        assertThat(result.files().get(0).path()).contains("/data/kind=k0/id_trunc=0/");
    }

    @Test
    void aNewTableGetsTypesThatHoldTheValues() {
        List<Field> fields = List.of(
                Field.nullable("small", new ArrowType.Int(8, true)),
                Field.nullable("unsigned", new ArrowType.Int(32, false)),
                Field.nullable("large", new ArrowType.Int(64, false)),
                Field.nullable("at", new ArrowType.Timestamp(TimeUnit.SECOND, "Europe/Berlin")),
                Field.nullable("clock", new ArrowType.Time(TimeUnit.MILLISECOND, 32)),
                Types.list(
                        "vector",
                        false,
                        Field.notNullable("element", new ArrowType.FloatingPoint(FloatingPointPrecision.HALF))));
        warehouse
                .sink()
                .write(oneRow(fields, -1L, -1L, -1L, 2L, 3L, List.of(0x3C00L)))
                .block();

        assertThat(warehouse.table().schema().columns())
                .extracting(column -> column.type().toString())
                .containsExactly("int", "long", "decimal(20, 0)", "timestamptz", "time", "list<float>");
        assertThat(rows())
                .containsExactly(List.of(
                        -1L, 4294967295L, new BigDecimal("18446744073709551615"), 2_000_000L, 3_000L, List.of(1f)));
    }

    @Test
    void aCopyOfATableHasItsTypes() throws IOException {
        Schema schema = new Schema(Stream.concat(
                        RandomHistory.FIRST.columns().stream().skip(1),
                        IntStream.range(0, RandomHistory.PRIMITIVES.size())
                                .mapToObj(i -> optional(100 + i, "p" + i, RandomHistory.PRIMITIVES.get(i))))
                .toList());
        JavaPeer original = new JavaPeer(warehouse.create(schema, 2));
        Random random = new Random(3);
        original.append(Stream.generate(() -> Records.random(schema.asStruct(), random))
                .limit(50)
                .toList());
        TableIdentifier name = TableIdentifier.of("db", "copy");
        IcebergSink.to(warehouse.catalog, name)
                .tableProperties(Map.of(TableProperties.OBJECT_STORE_ENABLED, "true"))
                .partitionBy("a")
                .write(warehouse.source().read(rig.gpu))
                .block();

        JavaPeer copy = new JavaPeer(warehouse.catalog.loadTable(name));
        assertThat(copy.table().schema().asStruct())
                .isEqualTo(original.table().schema().asStruct());
        assertThat(copy.rows()).containsExactlyInAnyOrderElementsOf(original.rows());
        assertThat(copy.files().get(0).file().location()).containsPattern("/data/[01]{4}/");
    }

    @Test
    void timestampsAreTakenOnlyWhereTheyMeanTheSame() {
        Schema schema = new Schema(optional(1, "t", TimestampType.withZone()));
        warehouse.create(schema, 2);
        IcebergSink sink = warehouse.sink().mode(WriteMode.APPEND);
        Field local = Field.nullable("t", new ArrowType.Timestamp(TimeUnit.MILLISECOND, null));
        sink.write(oneRow(List.of(UtcTimestamps.marked(local, true)), 5L)).block();
        assertThat(rows()).as("Spark's INT96 is an instant").containsExactly(List.of(5000L));
        assertRefused(
                () -> sink.write(oneRow(List.of(local), 5L)).block(), "\"t\" is timestamp(ms)", "timestamp(us,UTC)");
        assertRefused(
                () -> sink.write(oneRow(
                                List.of(Field.nullable("t", new ArrowType.Timestamp(TimeUnit.NANOSECOND, "UTC"))), 5L))
                        .block(),
                "timestamp(ns,UTC)");
    }

    @Test
    void aTableThatCannotBeCreatedIsNot() throws IOException {
        IcebergSink sink = warehouse.sink();
        assertRefused(
                () -> sink.write(oneRow(
                                List.of(Field.nullable("t", new ArrowType.Timestamp(TimeUnit.NANOSECOND, null))), 1L))
                        .block(),
                "\"t\"",
                "format-version");
        assertRefused(
                () -> sink.write(oneRow(List.of(Field.nullable("d", new ArrowType.Duration(TimeUnit.SECOND))), 1L))
                        .block(),
                "\"d\" is duration");
        assertRefused(() -> write(sink.partitionBy("day(id)"), 0, 1, 1), "\"day(id)\"");
        assertRefused(() -> write(sink.partitionBy("bucket(id)"), 0, 1, 1), "bucket(16, id)");
        assertRefused(() -> write(sink.partitionBy("week(id)"), 0, 1, 1), "year, month");
        assertRefused(() -> write(sink.partitionBy("kid"), 0, 1, 1), "no column \"kid\"");
        assertRefused(() -> sink.write(Flux.empty()).block(), "ended without a table");
        assertThatThrownBy(() -> sink.write(Flux.concat(
                                Events.tables(rig, 0, 500, 1), Flux.error(new IllegalStateException("broken"))))
                        .block())
                .hasMessage("broken");
        assertThat(warehouse.catalog.tableExists(Warehouse.NAME)).isFalse();
        assertThat(warehouse.dataFiles()).isEmpty();

        assertThat(write(sink, 0, 0, 1).files()).isEmpty();
        assertThat(warehouse.table().schema().columns()).hasSize(3);
    }

    @Test
    void columnsAreMatchedByNameAndFilledWithDefaults() {
        Table table = warehouse.create(Events.SCHEMA, Events.BY_KIND, 3);
        table.updateSchema()
                .addColumn("added", LongType.get(), Expressions.lit(5L))
                .commit();
        table.updateSchema().updateColumnDefault("added", Expressions.lit(6L)).commit();
        Frame rows = Frame.from(Events.tables(rig, 0, 1, 1));
        rows.select(lit(9L).as("N"), col("n").as("id"))
                .write(rig.gpu, warehouse.sink())
                .block();
        assertThat(rows()).containsExactly(Arrays.asList(1L, null, 9L, 6L));

        IcebergSink append = warehouse.sink().mode(WriteMode.APPEND);
        assertRefused(() -> rows.drop("id").write(rig.gpu, append).block(), "db.t", "\"id\" must be given");
        assertRefused(
                () -> rows.rename("n", "m").write(rig.gpu, append).block(),
                "\"m\" is not among",
                "[id, kind, n, added]");
        assertRefused(
                () -> rows.with(lit(1.5).as("n")).write(rig.gpu, append).block(),
                "\"n\" is float64 in the rows but int32");
        assertRefused(
                () -> rows.with(col("id").plus(1L << 40).as("n"))
                        .write(rig.gpu, append)
                        .block(),
                "\"n\"",
                "db.t");
        assertRefused(
                () -> append.write(oneRow(List.of(Field.nullable("id", new ArrowType.Int(64, true))), (Object) null))
                        .block(),
                "\"id\"",
                "null");
        assertRefused(
                () -> write(append.partitionBy("n"), 0, 1, 1), "partitioned by [identity(kind)]", "[identity(n)]");
        assertThat(warehouse.table().snapshots()).hasSize(1);
    }

    @Test
    void aStructsFieldCanBeAPartitionsSource() {
        Schema schema = new Schema(
                optional(1, "s", StructType.of(optional(2, "x", LongType.get()), optional(3, "y", StringType.get()))));
        JavaPeer peer = new JavaPeer(warehouse.create(
                schema, PartitionSpec.builderFor(schema).truncate("s.x", 10).build(), 2));
        Field struct = Types.struct("s", true, List.of(Field.nullable("X", new ArrowType.Int(32, true))));
        warehouse.sink().write(oneRow(List.of(struct), List.of(-3L))).block();
        assertThat(peer.files().get(0).partition().get(0, Long.class)).isEqualTo(-10);
        assertThat(peer.rows()).containsExactly(List.of(Arrays.asList(-3L, null)));
    }

    @Test
    void eachModeKeepsWhatItShould() {
        IcebergSink sink = warehouse.sink().partitionBy("kind");
        write(sink, 0, 6, 1);
        assertRefused(() -> write(sink, 0, 6, 1), "db.t already has data");
        write(sink.mode(WriteMode.APPEND), 6, 9, 1);
        write(sink.mode(WriteMode.OVERWRITE_PARTITIONS), 10, 11, 1);
        assertThat(Events.ids(rows())).containsExactly(0L, 2L, 3L, 5L, 6L, 8L, 10L);
        write(sink.mode(WriteMode.OVERWRITE_PARTITIONS), 0, 0, 1);
        write(sink.mode(WriteMode.APPEND).branch("audit"), 20, 21, 1);
        assertThat(read(warehouse.source().ref("audit"))).hasSize(8);

        warehouse
                .source()
                .frame()
                .filter(col("id").gt(5))
                .write(rig.gpu, sink.mode(WriteMode.OVERWRITE))
                .block();
        assertThat(Events.ids(rows())).containsExactly(6L, 8L, 10L);

        warehouse.table().updateSpec().addField("n").commit();
        assertRefused(
                () -> write(warehouse.sink().mode(WriteMode.OVERWRITE_PARTITIONS), 0, 1, 1), "another partition spec");
        warehouse.sink().mode(WriteMode.OVERWRITE).write(Flux.empty()).block();
        assertThat(rows()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(value = WriteMode.class, names = "APPEND", mode = EnumSource.Mode.EXCLUDE)
    void anAppendDuringAWriteThatMustSeeAllRowsIsNotLost(WriteMode mode) throws IOException {
        warehouse.create(Events.SCHEMA, Events.BY_KIND, 2);
        Flux<GpuTable> rows =
                Events.tables(rig, 0, 3, 1).delaySubscription(warehouse.sink().write(Events.tables(rig, 3, 4, 1)));
        assertRefused(
                () -> warehouse.sink().mode(mode).write(rows).block(),
                "db.t",
                mode == WriteMode.ERROR ? "already has data" : "conflicts");
        assertThat(Events.ids(rows())).containsExactly(3L);
        assertThat(warehouse.dataFiles()).hasSize(1);
    }

    @Test
    void aWriteWithAnIdCommitsOnce() throws IOException {
        warehouse.create(Events.SCHEMA, 2);
        IcebergSink sink = warehouse.sink().writeId("job-1");
        assertThat(sink.write(Events.tables(rig, 0, 3, 1).delaySubscription(sink.write(Events.tables(rig, 0, 3, 1))))
                        .block()
                        .isRepeat())
                .isTrue();
        assertThat(write(sink, 0, 3, 1).isRepeat()).isTrue();
        assertThat(rows()).hasSize(3);
        assertThat(warehouse.dataFiles()).hasSize(1);
    }

    @Test
    void aCancelLeavesNoFile() throws IOException {
        warehouse.create(Events.SCHEMA, 2);
        AtomicBoolean sent = new AtomicBoolean();
        Disposable write = warehouse
                .sink()
                .maxFileRows(10)
                .write(Flux.concat(Events.tables(rig, 0, 5000, 1).doOnComplete(() -> sent.set(true)), Flux.never()))
                .subscribe();
        Rig.await("all rows are sent", sent::get);
        write.dispose();
        rig.assertNothingIsHeld();
        assertThat(warehouse.dataFiles()).isEmpty();
        assertThat(warehouse.table().snapshots()).isEmpty();
        assertRefused(
                () -> warehouse
                        .sink()
                        .write(Events.tables(rig, 0, 1, 1).transform(GpuFlux.endless()))
                        .block(),
                "writeRolling");
    }

    @Test
    void aCommitWhoseOutcomeIsUnknownKeepsItsFiles() throws IOException {
        try (Warehouse remote =
                new Warehouse(java.nio.file.Files.createDirectory(folder.resolve("rest")), Warehouse.Kind.REST)) {
            JavaPeer peer = new JavaPeer(remote.create(Events.SCHEMA, 2));
            IcebergSink sink = remote.sink().mode(WriteMode.APPEND);
            remote.rest.fault = RestServer.Fault.FORBIDDEN;
            assertRefused(() -> write(sink, 0, 1, 1), "Nothing was committed", "FORBIDDEN");
            assertThat(remote.dataFiles()).isEmpty();

            remote.rest.fault = RestServer.Fault.REQUEST_LOST;
            assertRefused(() -> write(sink, 1, 2, 1), "unknown whether", "files are kept");
            assertThat(remote.dataFiles()).hasSize(1);

            remote.rest.fault = RestServer.Fault.ANSWER_LOST;
            assertThat(write(sink, 2, 3, 1).rowCount())
                    .as("the table shows that it took effect")
                    .isEqualTo(1);
            assertThat(Events.ids(peer.rows())).containsExactly(2L);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void anUpsertKeepsTheLastRowOfEachKeyInAnyPartition(int format) {
        JavaPeer peer = new JavaPeer(warehouse.create(Events.SCHEMA, Events.BY_KIND, format));
        IcebergSink upsert = warehouse.sink().upsertBy("ID");
        write(upsert, 0, 300, 1);
        write(upsert, 200, 400, 2);
        upsert.write(Flux.concat(
                        Events.tables(rig, 0, 100, 3),
                        Events.of(
                                rig,
                                Records.of(Events.SCHEMA, 7L, "moved", 4),
                                Records.of(Events.SCHEMA, 7L, "again", 5))))
                .block();

        List<List<Object>> expected = new ArrayList<>();
        Stream.of(Events.rows(0, 100, 3), Events.rows(100, 200, 1), Events.rows(200, 400, 2))
                .forEach(expected::addAll);
        expected.set(7, List.of(7L, "again", 5L));
        assertThat(peer.rows()).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(read(warehouse.source())).containsExactlyInAnyOrderElementsOf(expected);
        assertThat(peer.files())
                .as("new deletes replace the old")
                .allMatch(task -> task.deletes().size() <= 1);
    }

    @Test
    void anUpsertTakesNullForAKeyAndRefusesWhatItCannotDo() {
        IcebergSink upsert = warehouse.sink().upsertBy("kind", "n");
        upsert.write(Events.of(rig, Records.of(Events.SCHEMA, 1L, null, 1), Records.of(Events.SCHEMA, 2L, "a", 1)))
                .block();
        upsert.write(Events.of(rig, Records.of(Events.SCHEMA, 3L, null, 1))).block();
        upsert.write(Flux.empty()).block();
        assertThat(Events.ids(rows())).containsExactly(2L, 3L);

        assertRefused(() -> write(upsert.mode(WriteMode.OVERWRITE), 0, 1, 1), "upsert", "OVERWRITE");
        assertRefused(() -> write(warehouse.sink().upsertBy("key"), 0, 1, 1), "\"key\" is not among");
        assertRefused(
                () -> write(
                        IcebergSink.to(warehouse.catalog, TableIdentifier.of("db", "old"))
                                .tableProperties(Map.of("format-version", "1"))
                                .upsertBy("id"),
                        0,
                        1,
                        1),
                "db.old has format version 1");
    }

    @Test
    void anUpsertLargerThanTheDeviceSpills() {
        warehouse.create(Events.SCHEMA, 2);
        try (Rig small = Rig.open(kind, builder -> builder.deviceMemory(16 << 20))) {
            org.apache.arrow.vector.types.pojo.Schema schema =
                    warehouse.source().schema().block();
            for (int n = 1; n <= 2; n++) {
                warehouse
                        .sink()
                        .upsertBy("id")
                        .write(small.tables(schema, Events.rows(0, 500_000, n), 20_000))
                        .block();
            }
            assertThat(small.gpu.stats().spilledBytes()).isPositive();
        }

        assertThat(read(warehouse
                        .source()
                        .frame()
                        .groupBy("n")
                        .aggregate(Aggregate.count().as("rows"))))
                .containsExactly(List.of(2L, 500_000L));
    }

    @Test
    void aCompactionMergesSmallFilesAppliesDeletesAndKeepsRowIds() throws IOException {
        JavaPeer peer = new JavaPeer(warehouse.create(Events.SCHEMA, Events.BY_KIND, 3));
        peer.append(Events.records(0, 30, 1));
        write(warehouse.sink().upsertBy("id"), 20, 40, 2);
        Schema withLineage = MetadataColumns.schemaWithRowLineage(Events.SCHEMA);
        Supplier<List<List<Object>>> all = () -> Records.plain(
                withLineage,
                peer.records(IcebergGenerics.read(warehouse.table()).project(withLineage)));
        List<List<Object>> before = all.get();

        CompactionResult result = warehouse.sink().compact(rig.gpu).block();
        assertThat(List.of(result.replacedFileCount(), result.newFileCount(), (int) result.rowCount()))
                .containsExactly(6, 3, 40);
        assertThat(warehouse.table().currentSnapshot().summary()).containsEntry("total-delete-files", "0");
        assertThat(all.get()).containsExactlyInAnyOrderElementsOf(before).noneMatch(row -> row.contains(null));
        assertThat(warehouse.sink().compact(rig.gpu).block().replacedFileCount())
                .isZero();

        peer.table().refresh();
        peer.append(Events.records(40, 43, 1));
        warehouse.sink().compact(rig.gpu).block();
        assertThat(all.get()).hasSize(43).containsAll(before);
    }
}
