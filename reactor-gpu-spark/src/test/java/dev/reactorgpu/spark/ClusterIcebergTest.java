package dev.reactorgpu.spark;

import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.iceberg.IcebergCatalogs;
import dev.reactorgpu.iceberg.IcebergSink;
import dev.reactorgpu.iceberg.IcebergSource;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.io.WrittenFile;
import dev.reactorgpu.io.internal.format.FieldIds;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.sql.SqlContext;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.transforms.Transforms;
import org.apache.iceberg.types.Types.LongType;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(600)
class ClusterIcebergTest {
    private static final TableIdentifier NAME = TableIdentifier.of("db", "t");
    private static final Schema SCHEMA = new Schema(List.of(
            Field.nullable("id", new ArrowType.Int(64, true)), Field.nullable("n", new ArrowType.Int(64, true))));

    @TempDir
    Path folder;

    private static List<List<Object>> rows(long from, long to, long n) {
        return LongStream.range(from, to).mapToObj(id -> List.<Object>of(id, n)).toList();
    }

    @OnBothBackends
    void executorsWriteATableAndReadItWithItsDeletes(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=1m");
                JdbcCatalog catalog = (JdbcCatalog) IcebergCatalogs.load(
                        "test",
                        Map.of("uri", "jdbc:sqlite:" + folder + "/catalog.db", "warehouse", folder.toString()))) {
            Path input = folder.resolve("input");
            ParquetSink.to(input)
                    .compression(Compression.NONE)
                    .write(local.rig.tables(SCHEMA, rows(0, 400_000, 1), 50_000))
                    .block();
            IcebergSink sink = IcebergSink.to(catalog, NAME).partitionBy("bucket(4, id)");
            Frame table = IcebergSource.of(catalog, NAME).frame();

            WriteResult written = local.cluster
                    .shuffleWrites()
                    .write(Frame.scan(ParquetSource.of(input)), sink)
                    .block();
            assertThat(written.files())
                    .extracting(file -> file.keyValues().get("id_bucket"))
                    .containsExactly("0", "1", "2", "3");
            sink.upsertBy("id")
                    .write(local.rig.tables(SCHEMA, rows(399_000, 401_000, 2), 1000))
                    .block();
            deleteByEquality(local, catalog.loadTable(NAME), 7);

            Frame counts = SqlContext.create().register("t", table).query("SELECT n, count(*) FROM t GROUP BY n");
            assertThat(local.rows(counts)).containsExactlyInAnyOrder(List.of(1L, 398_999L), List.of(2L, 2000L));
            assertThat(local.rows(table.filter(col("id").eq(399_500)))).containsExactly(List.of(399_500L, 2L));
            assertThat(local.rows(table.filter(col("id").lt(0)))).isEmpty();

            assertThat(local.cluster
                            .write(table.filter(col("n").eq(2)), sink.mode(WriteMode.OVERWRITE))
                            .block()
                            .rowCount())
                    .isEqualTo(2000);
            assertThat(local.rows(counts)).containsExactly(List.of(2L, 2000L));
            assertThatThrownBy(() ->
                            local.cluster.write(table, sink.upsertBy("id")).block())
                    .hasMessageContaining("upsertBy cannot run on a cluster");
        }
    }

    /** A delete file is a Parquet file with the keys' field ids. */
    private void deleteByEquality(LocalSpark local, Table table, long id) {
        Schema key = new Schema(List.of(FieldIds.with(SCHEMA.getFields().get(0), 1)));
        WrittenFile file = ParquetSink.to(folder.resolve("deletes"))
                .write(local.rig.tables(key, List.of(List.of(id)), 1))
                .block()
                .files()
                .get(0);
        table.newRowDelta()
                .addDeletes(FileMetadata.deleteFileBuilder(table.spec())
                        .ofEqualityDeletes(1)
                        .withPath(file.path())
                        .withPartitionPath("id_bucket="
                                + Transforms.bucket(4).bind(LongType.get()).apply(id))
                        .withFileSizeInBytes(file.byteSize())
                        .withRecordCount(1)
                        .build())
                .commit();
    }
}
