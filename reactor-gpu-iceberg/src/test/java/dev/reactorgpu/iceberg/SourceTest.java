package dev.reactorgpu.iceberg;

import static dev.reactorgpu.ops.Expr.col;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.WrittenFile;
import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.JoinOn;
import dev.reactorgpu.ops.JoinType;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.VariantType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SourceTest extends IcebergTestBase {
    private JavaPeer events(PartitionSpec spec, int format) throws IOException {
        JavaPeer peer = new JavaPeer(warehouse.create(Events.SCHEMA, spec, format));
        peer.append(Events.records(0, 600, 1));
        return peer;
    }

    private static DataFiles.Builder missingFile(PartitionSpec spec, String name) {
        return DataFiles.builder(spec)
                .withPath("/nowhere/" + name)
                .withFileSizeInBytes(1000)
                .withRecordCount(10);
    }

    @Test
    void aTableWithoutCommitsHasItsColumnsAndNoRows() {
        warehouse.create(Events.SCHEMA, 2);
        assertThat(read(warehouse.source())).isEmpty();
        assertThat(warehouse.source().select("n", "id").schema().block().getFields())
                .extracting(Field::getName)
                .containsExactly("n", "id");
        assertRefused(() -> read(warehouse.source().select("x")), "no column \"x\" in db.t", "[id, kind, n]");
    }

    @Test
    void aTableIsFoundByItsObjectItsNameOrItsMetadataFile() throws IOException {
        JavaPeer peer = events(Events.BY_KIND, 2);
        IcebergSource loaded = IcebergSource.of(warehouse.table());
        IcebergSource file = IcebergSource.of(TableUtil.metadataFileLocation(peer.table()));
        peer.append(Events.records(600, 610, 1));

        assertThat(read(loaded)).as("each run refreshes the table").hasSize(610);
        assertThat(read(file)).hasSize(600);
        assertThat(read(IcebergSource.of(warehouse.catalog, TableIdentifier.of("DB", "T"))))
                .hasSize(610);
        assertRefused(
                () -> read(IcebergSource.of(warehouse.catalog, TableIdentifier.of("db", "u"))),
                "db.u",
                "no such table",
                "[db.t]");
        assertRefused(() -> read(IcebergSource.of(folder + "/v1.metadata.json")), "v1.metadata.json", "does not exist");
        Files.writeString(folder.resolve("v1.metadata.json"), "{\"format-version\": 2");
        assertRefused(() -> read(IcebergSource.of(folder + "/v1.metadata.json")), "v1.metadata.json");
    }

    @Test
    void snapshotsTagsBranchesAndTimesAreRead() throws IOException {
        JavaPeer peer = events(PartitionSpec.unpartitioned(), 2);
        Table table = peer.table();
        Snapshot first = table.currentSnapshot();
        table.manageSnapshots()
                .createTag("v1", first.snapshotId())
                .createBranch("audit", first.snapshotId())
                .commit();
        table.newAppend()
                .appendFile(peer.write(Events.records(600, 605, 1)).get(0))
                .toBranch("audit")
                .commit();
        peer.append(Events.records(700, 720, 1));
        table.updateSchema().deleteColumn("kind").commit();

        IcebergSource source = warehouse.source();
        assertThat(read(source.snapshot(first.snapshotId()))).containsExactlyElementsOf(Events.rows(0, 600, 1));
        assertThat(read(source.ref("v1"))).containsExactlyElementsOf(Events.rows(0, 600, 1));
        assertThat(read(source.asOf(Instant.ofEpochMilli(first.timestampMillis()))))
                .hasSize(600);
        assertThat(read(source.ref("audit"))).hasSize(605).allMatch(row -> row.size() == 2);
        assertThat(read(source)).hasSize(620);
        assertRefused(() -> read(source.ref("v2")), "no branch or tag \"v2\"", "[audit, main, v1]");
        assertRefused(() -> read(source.snapshot(7)), "no snapshot 7");
        assertRefused(() -> read(source.asOf(Instant.EPOCH)), "no snapshot from 1970");
    }

    @Test
    void aFilterFollowsAColumnWhoseNameAnotherHasTaken() throws IOException {
        Table table = events(Events.BY_KIND, 2).table();
        long snapshot = table.currentSnapshot().snapshotId();
        table.updateSchema().renameColumn("id", "old").commit();
        table.updateSchema().renameColumn("n", "id").commit();

        assertThat(read(warehouse.source().frame().filter(col("id").eq(1)))).hasSize(600);
        assertThat(read(warehouse
                        .source()
                        .snapshot(snapshot)
                        .frame()
                        .filter(col("id").eq(500))))
                .hasSize(1);
    }

    @Test
    void aSelectiveFilterOpensOnlyTheMatchingOfAHundredThousandFiles() throws IOException {
        Table table = events(Events.BY_KIND, 2).table();
        for (int manifest = 0; manifest < 10; manifest++) {
            AppendFiles append = table.newFastAppend();
            for (int i = 0; i < 10_000; i++) {
                append.appendFile(missingFile(table.spec(), manifest + "-" + i + ".parquet")
                        .withPartitionPath("kind=x" + manifest + "-" + i % 100)
                        .build());
            }
            append.commit();
        }
        List<String> opened = new CopyOnWriteArrayList<>();
        ObservedFileIO.observing(warehouse, opened::add, catalog -> {
            Frame matching = IcebergSource.of(catalog, Warehouse.NAME)
                    .frame()
                    .filter(col("kind").eq("k1"));
            assertThat(read(matching)).hasSize(200);
            assertThat(opened)
                    .as("the metadata, the manifest list and one manifest")
                    .hasSize(3);
            assertThat(read(matching.join(matching.select("id"), JoinType.SEMI, JoinOn.on("id"))))
                    .hasSize(200);
        });
        assertRefused(
                () -> read(warehouse.source().frame().filter(col("kind").eq("x3-7"))), "/nowhere/3-", "does not exist");
    }

    @Test
    void bucketsAndMetricsRuleFilesOut() throws IOException {
        JavaPeer peer =
                events(PartitionSpec.builderFor(Events.SCHEMA).bucket("id", 4).build(), 2);
        peer.append(Events.records(1000, 1100, 2));
        int bucket = peer.partitionOf(Events.records(5, 6, 1).get(0)).get(0, Integer.class);
        for (FileScanTask task : peer.files()) {
            if (task.partition().get(0, Integer.class) != bucket || task.file().dataSequenceNumber() == 2) {
                peer.table().io().deleteFile(task.file().location());
            }
        }
        assertThat(read(warehouse.source().frame().filter(col("id").eq(5))))
                .containsExactlyElementsOf(Events.rows(5, 6, 1));
    }

    @Test
    void nanPassesAFilterAsTheGreatestFloat() throws IOException {
        Schema schema = new Schema(optional(1, "x", DoubleType.get()));
        new JavaPeer(warehouse.create(schema, 2))
                .append(List.of(Records.of(schema, 1.0), Records.of(schema, Double.NaN)));
        assertThat(read(warehouse.source().frame().filter(col("x").gt(5.0)))).containsExactly(List.of(Double.NaN));
    }

    @Test
    void theManifestsOfALargeTableGiveThePlannerItsSize() {
        Table table = warehouse.create(Events.SCHEMA, 2);
        AppendFiles append = table.newFastAppend();
        IntStream.range(0, 1024)
                .forEach(i -> append.appendFile(
                        missingFile(table.spec(), i + ".parquet").build()));
        append.commit();
        Frame ids = warehouse.source().select("id").frame();
        assertThat(ids.join(ids, JoinType.SEMI, JoinOn.on("id")).explain().block())
                .as("10,240 values of 8 bytes")
                .containsPattern("Scan of db.t .*about 80.0 KiB");
    }

    @Test
    void importedFilesBindByTheNameMappingAndTakeTheirPartitionsValue() throws IOException {
        Schema stored = Events.SCHEMA.select("id", "n");
        WrittenFile file = ParquetSink.to(folder.resolve("hive"))
                .write(Records.tables(rig, stored, List.of(Records.of(stored, 1L, 2))))
                .block()
                .files()
                .get(0);
        Table table = warehouse.create(Events.SCHEMA, Events.BY_KIND, 2);
        table.newAppend()
                .appendFile(DataFiles.builder(table.spec())
                        .withPath(file.path())
                        .withFileSizeInBytes(file.byteSize())
                        .withRecordCount(1)
                        .withPartitionPath("kind=old")
                        .build())
                .commit();
        assertRefused(() -> read(warehouse.source()), file.path(), "no field ids", "no name mapping");

        table.updateProperties()
                .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(table.schema())))
                .commit();
        table.updateSchema().renameColumn("n", "count").commit();
        assertThat(read(warehouse
                        .source()
                        .frame()
                        .filter(col("kind").eq("old").and(col("count").eq(2)))))
                .containsExactly(List.of(1L, "old", 2L));
    }

    @Test
    void aStructWhoseFieldsWereAllReplacedKeepsItsNulls() throws IOException {
        StructType inner = StructType.of(optional(2, "x", StringType.get()));
        Schema schema = new Schema(optional(1, "s", inner));
        JavaPeer peer = new JavaPeer(warehouse.create(schema, 2));
        peer.append(List.of(
                Records.of(schema, GenericRecord.create(inner).copy("x", "a")), Records.of(schema, (Object) null)));
        peer.table()
                .updateSchema()
                .addColumn("s", "y", LongType.get())
                .deleteColumn("s.x")
                .commit();
        assertThat(read(warehouse.source()))
                .containsExactly(List.of(Collections.singletonList(null)), Collections.singletonList(null));
    }

    @Test
    void aStructThatHadOnlyAListGetsItsNewFieldsDefault() throws IOException {
        StructType inner = StructType.of(optional(2, "x", ListType.ofOptional(3, StringType.get())));
        Schema schema = new Schema(optional(1, "s", inner));
        JavaPeer peer = new JavaPeer(warehouse.create(schema, 3));
        peer.append(List.of(
                Records.of(schema, GenericRecord.create(inner).copy("x", List.of("a", "b", "c"))),
                Records.of(schema, (Object) null),
                Records.of(schema, GenericRecord.create(inner).copy("x", List.of())),
                Records.of(schema, GenericRecord.create(inner))));
        peer.table()
                .updateSchema()
                .addColumn("s", "y", LongType.get(), Literal.of(7L))
                .deleteColumn("s.x")
                .commit();
        List<Object> filled = List.of(List.of(7L));
        assertThat(read(warehouse.source())).containsExactly(filled, Collections.singletonList(null), filled, filled);
    }

    @Test
    void anEqualityDeleteHoldsForOlderRowsAfterItsColumnIsDropped() throws IOException {
        JavaPeer peer = events(PartitionSpec.unpartitioned(), 2);
        Schema key = Events.SCHEMA.select("kind");
        peer.table()
                .newRowDelta()
                .addDeletes(peer.equalityDeletes(
                        key, List.of(Records.of(key, "k1")), peer.table().spec(), null))
                .addRows(peer.write(Events.records(600, 603, 1)).get(0))
                .commit();
        peer.table().updateSchema().deleteColumn("kind").commit();
        assertThat(Events.ids(read(warehouse.source())))
                .isEqualTo(Events.range(0, 603).stream()
                        .filter(id -> id % 3 != 1 || id >= 600)
                        .toList());
    }

    @Test
    void equalityDeletesThatASummaryHidesAreNotIgnored() throws IOException {
        JavaPeer peer = events(PartitionSpec.unpartitioned(), 2);
        Schema key = Events.SCHEMA.select("id");
        peer.table()
                .newRowDelta()
                .addDeletes(peer.equalityDeletes(
                        key, List.of(Records.of(key, 1L)), peer.table().spec(), null))
                .commit();
        String metadata = Files.readString(Path.of(URI.create(TableUtil.metadataFileLocation(peer.table()))));
        Path untrue = Files.writeString(
                folder.resolve("v9.metadata.json"),
                metadata.replace("\"total-equality-deletes\":\"1\"", "\"total-equality-deletes\":\"0\""));
        assertRefused(() -> read(IcebergSource.of(untrue.toString())), "has equality deletes");
    }

    @ParameterizedTest
    @ValueSource(ints = {2, 3})
    void deletedRowsAreInNoCountTopOrLookup(int format) throws IOException {
        JavaPeer peer = events(PartitionSpec.unpartitioned(), format);
        peer.deletePositions(
                peer.files(), task -> LongStream.concat(LongStream.range(0, 250), LongStream.of(300, 599)));
        Frame rows = warehouse.source().frame();

        assertThat(read(rows.aggregate(Aggregate.count().as("rows")))).containsExactly(List.of(348L));
        assertThat(Events.ids(read(rows.top(1, col("id").desc())))).containsExactly(598L);
        assertThat(Events.ids(read(rows.filter(col("id").ge(299).and(col("id").le(301))))))
                .containsExactly(299L, 301L);
        assertThat(read(rows.filter(col("id").lt(250)))).isEmpty();

        DeleteFile deletes = peer.files().get(0).deletes().get(0);
        peer.append(Events.records(600, 601, 1));
        peer.deletePositions(peer.files(), task -> LongStream.of(0));
        peer.files().get(1).deletes().forEach(file -> peer.table().io().deleteFile(file.location()));
        assertThat(deletes.recordCount()).isEqualTo(252);
        assertRefused(() -> read(rows), "does not exist");
    }

    @Test
    void whatCannotBeHonouredIsRefusedByName() throws IOException {
        Table table = events(PartitionSpec.unpartitioned(), 3).table();
        table.updateSchema().addColumn("v", VariantType.get()).commit();
        assertRefused(() -> read(warehouse.source()), "Column \"v\" of db.t has the type variant");
        assertThat(read(warehouse.source().select("id"))).hasSize(600);

        table.newAppend().appendFile(missingFile(table.spec(), "a.orc").build()).commit();
        assertRefused(() -> read(warehouse.source().select("id")), "a.orc has the format ORC");
        assertRefused(
                () -> read(IcebergSource.of(warehouse.catalog, TableIdentifier.of("db", "t", "files"))),
                "db.t.files is a metadata table");
        assertRefused(() -> IcebergSource.of("gs://bucket/v1.metadata.json"), "gs://bucket");

        table.updateProperties()
                .set(TableProperties.ENCRYPTION_TABLE_KEY, "key")
                .commit();
        assertRefused(() -> read(warehouse.source()), "db.t is encrypted");
        table.updateProperties()
                .remove(TableProperties.ENCRYPTION_TABLE_KEY)
                .set(TableProperties.FORMAT_VERSION, "4")
                .commit();
        assertRefused(() -> read(warehouse.source()), "db.t has format version 4");
        assertRefused(() -> IcebergCatalogs.load("c", Map.of()), "catalog \"c\"", "uri");
    }
}
