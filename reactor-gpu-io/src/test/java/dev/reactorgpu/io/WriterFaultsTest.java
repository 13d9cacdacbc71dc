package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.format.Thrift;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.parquet.column.ParquetProperties;
import org.apache.parquet.format.ColumnOrder;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.IEEE754TotalOrder;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Our own files, with their footers changed as other writers get them wrong. */
class WriterFaultsTest {
    private static final String OLD_PYARROW = "parquet-cpp version 1.5.1-SNAPSHOT";

    @TempDir
    Path folder;

    private static byte[] plain(long value) {
        return ByteBuffer.allocate(8)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putLong(value)
                .array();
    }

    private ParquetSource file(Rig rig, String writer, ArrowType type, Consumer<Statistics> fault, Object... values)
            throws IOException {
        Path file = Datasets.put(
                rig,
                folder.resolve("f"),
                schema(field("v", type)),
                Stream.of(values).map(value -> row(value)).toList());
        Datasets.editFooter(
                file,
                footer -> fault.accept(
                        footer.setCreated_by(writer).row_groups.get(0).columns.get(0).meta_data.statistics));
        return ParquetSource.of(file);
    }

    private static int count(Rig rig, ParquetSource source, ParquetFilter filter) {
        return rig.rows(source.filter(filter).read(rig.gpu)).size();
    }

    private static void raiseMinimum(Statistics statistics) {
        statistics.setMin_value(statistics.getMax_value());
    }

    @ParameterizedTest
    @CsvSource({
        "Polars, decimal, false",
        "Polars (python) version 1.44.0 (build abc), unsigned, false",
        "Polars, float, false",
        "Polars, text, true",
        "parquet-cpp version 1.5.1-SNAPSHOT, decimal, false",
        "parquet-cpp-arrow version 4.0.0, decimal, true",
        "parquet-cpp-arrow version 10.0.1, text, false",
        "parquet-cpp-arrow version 12.0.0, text, true",
        "parquet-mr version 1.9.0 (build 38262e2), unsigned, false",
        "parquet-mr, text, false",
        "parquet-mr version 1.10.0 (build 031a665), text, true",
        "DuckDB version v1.4.0 (build b8a06e4), decimal, true"
    })
    void limitsAreBelievedUnlessTheirWriterIsListed(String writer, String kind, boolean believed) throws IOException {
        record Column(ArrowType type, Object low, Object high) {}
        Column column = switch (kind) {
            case "decimal" -> new Column(Types.decimal(38, 2), new BigDecimal("-1.00"), new BigDecimal("2.00"));
            case "unsigned" -> new Column(new ArrowType.Int(32, false), 1L, 2L);
            case "float" -> new Column(FLOAT64, 1.0, 2.0);
            default -> new Column(STRING, "a", "b");
        };
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            ParquetSource source =
                    file(rig, writer, column.type, WriterFaultsTest::raiseMinimum, column.low, column.high);
            assertThat(count(rig, source, ParquetFilter.lt("v", column.high))).isEqualTo(believed ? 0 : 1);
        }
    }

    @Test
    void thePlannerGetsNoUntrueLimits() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (String writer : List.of("Polars", "DuckDB")) {
                ParquetSource source = file(
                        rig,
                        writer,
                        Types.decimal(38, 0),
                        WriterFaultsTest::raiseMinimum,
                        new BigDecimal("-1e30").setScale(0),
                        BigDecimal.ONE);
                assertThat(IoInternals.footers(source, Integer.MAX_VALUE)
                                .block()
                                .statistics()
                                .limits())
                        .hasSize(writer.equals("Polars") ? 0 : 1);
            }
        }
    }

    @Test
    void aMinimumAboveTheMaximumIsNotBelievedOfAnyWriter() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Consumer<Statistics> swap = statistics -> {
                byte[] min = statistics.getMin_value();
                statistics.setMin_value(statistics.getMax_value()).setMax_value(min);
            };
            assertThat(count(rig, file(rig, "other", INT64, swap, -1L, 2L), ParquetFilter.eq("v", -1)))
                    .isOne();
            assertThat(count(rig, file(rig, "other", FLOAT64, swap, -1.0, 2.0), ParquetFilter.eq("v", -1)))
                    .isOne();
            assertThat(count(rig, file(rig, "other", STRING, swap, "a", "é"), ParquetFilter.eq("v", "a")))
                    .isOne();
        }
    }

    @OnBothBackends
    void untrueNullCountsDropNoRows(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            assertThat(count(
                            rig,
                            file(rig, OLD_PYARROW, STRING, counts -> counts.setNull_count(0), "a", null),
                            ParquetFilter.isNull("v")))
                    .isOne();
            assertThat(count(
                            rig,
                            file(rig, "Polars", STRING, counts -> counts.setNull_count(2), "a", null),
                            ParquetFilter.eq("v", "a")))
                    .isOne();
        }
    }

    @Test
    void floatLimitsInTotalOrderSkipRowGroupsAndNanLimitsDoNot() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Consumer<FileMetaData> totalOrder = footer ->
                    footer.setColumn_orders(List.of(ColumnOrder.IEEE_754_TOTAL_ORDER(new IEEE754TotalOrder())));
            ParquetSource numbers = file(rig, "other", FLOAT64, statistics -> {}, -0.0, 2.0);
            Datasets.editFooter(folder.resolve("f"), totalOrder);
            assertThat(count(rig, numbers, ParquetFilter.lt("v", -1).or(ParquetFilter.gt("v", 2))))
                    .isZero();
            assertThat(rig.gpu.stats().bytesRead()).isZero();
            assertThat(count(rig, numbers, ParquetFilter.le("v", 0.0))).isOne();

            byte[] negativeNan = plain(0xFFF8000000000000L);
            ParquetSource nans = file(
                    rig,
                    "other",
                    FLOAT64,
                    statistics -> statistics.setMin_value(negativeNan).setMax_value(negativeNan),
                    Double.NaN);
            Datasets.editFooter(folder.resolve("f"), totalOrder);
            assertThat(count(rig, nans, ParquetFilter.gt("v", 1))).isOne();
        }
    }

    @OnBothBackends
    void version2PagesThatDenyTheirCompressionAreDecompressed(BackendKind kind) throws IOException {
        Path file = ParquetJava.write(
                folder.resolve("f"),
                "optional double v;",
                options -> options.withWriterVersion(ParquetProperties.WriterVersion.PARQUET_2_0)
                        .withDictionaryEncoding(false)
                        .withCompressionCodec(CompressionCodecName.SNAPPY),
                1000,
                (row, n) -> row.append("v", (double) n));
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        PageHeader header = Pages.readHeader(bytes.position(Footer.MAGIC_BYTES));
        assertThat(header.data_page_header_v2.is_compressed).isTrue();
        ByteBuffer body = bytes.slice();
        header.data_page_header_v2.setIs_compressed(false);
        byte[] changed = Thrift.write(header);
        int growth = Footer.MAGIC_BYTES + changed.length - bytes.position();
        Files.write(
                file,
                ByteBuffer.allocate(bytes.limit() + growth)
                        .put(Footer.magic())
                        .put(changed)
                        .put(body)
                        .array());
        try (Rig rig = Rig.open(kind)) {
            for (String writer : List.of(OLD_PYARROW, "a writer that is not listed")) {
                Datasets.editFooter(
                        file,
                        footer -> footer.setCreated_by(writer)
                                .row_groups
                                .get(0)
                                .columns
                                .get(0)
                                .meta_data
                                .setTotal_compressed_size((long) changed.length + header.compressed_page_size));
                assertThat(rig.rows(ParquetSource.of(file).read(rig.gpu)))
                        .isEqualTo(IntStream.range(0, 1000)
                                .mapToObj(n -> row((double) n))
                                .toList());
            }
        }
    }
}
