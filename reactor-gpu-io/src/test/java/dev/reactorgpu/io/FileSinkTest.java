package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What the sinks of CSV, JSON lines and Arrow share. */
class FileSinkTest {
    private static final Schema SCHEMA = schema(field("n", INT64), field("text", STRING), field("k", INT32));

    private record Kind(DataFormat format, Compression codec, String extension) {
        FileSink<?> sink(Object root) {
            FileSink<?> sink = format.sink(root + "/" + extension).compression(codec);
            return extension.endsWith(".gz") ? ((CsvSink) sink).gzip() : sink;
        }

        FileSource source(Object root) {
            return format.source(root + "/" + extension);
        }
    }

    private static final List<Kind> KINDS = List.of(
            new Kind(DataFormat.CSV, Compression.AUTO, "csv"),
            new Kind(DataFormat.CSV, Compression.ZSTD, "csv.gz"),
            new Kind(DataFormat.JSONL, Compression.NONE, "jsonl"),
            new Kind(DataFormat.JSONL, Compression.ZSTD, "jsonl.zst"),
            new Kind(DataFormat.ARROW, Compression.ZSTD, "arrow"));

    @TempDir
    Path folder;

    private static List<List<Object>> rows(long from, long to, int keys) {
        return LongStream.range(from, to)
                .mapToObj(n -> row(n, "row " + Long.toHexString(n * 0x9E3779B97F4A7C15L), n % keys))
                .toList();
    }

    private static List<List<Object>> sorted(Rig rig, FileSource source) {
        return rig.rows(source.read(rig.gpu)).stream()
                .sorted(Comparator.comparing(row -> (Long) row.get(0)))
                .toList();
    }

    private static WriteResult write(Rig rig, FileSink<?> sink, List<List<Object>> rows) {
        return sink.write(rig.tables(SCHEMA, rows, 250)).block();
    }

    private static void checkEveryMode(Rig rig, FileSink<?> plain, FileSource source) {
        FileSink<?> sink = plain.partitionBy("k");
        write(rig, sink, rows(0, 20, 2));
        assertThatThrownBy(() -> write(rig, sink, rows(0, 1, 1))).hasMessageContaining("already has data");
        write(rig, sink.mode(WriteMode.APPEND), rows(20, 30, 2));
        assertThat(sorted(rig, source)).isEqualTo(rows(0, 30, 2));

        write(rig, sink.mode(WriteMode.OVERWRITE_PARTITIONS), rows(30, 31, 2));
        assertThat(sorted(rig, source))
                .isEqualTo(rows(0, 31, 2).stream()
                        .filter(row -> row.get(2).equals(1L) || row.get(0).equals(30L))
                        .toList());

        assertThat(write(rig, plain.mode(WriteMode.OVERWRITE), List.of()).files())
                .hasSize(1);
        assertThat(sorted(rig, source)).isEmpty();
        write(rig, plain.mode(WriteMode.APPEND), rows(0, 5, 2));
        assertThat(sorted(rig, source)).isEqualTo(rows(0, 5, 2));
    }

    @OnBothBackends
    void everyModeWorksInEveryFormat(BackendKind backend) {
        try (Rig rig = Rig.open(backend)) {
            KINDS.forEach(kind -> checkEveryMode(rig, kind.sink(folder), kind.source(folder)));
        }
    }

    @Test
    void anOverwriteLeavesDocumentsAlone() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (Kind kind : KINDS) {
                Path root = Files.createDirectory(folder.resolve(kind.extension));
                Path notes = Files.writeString(root.resolve("notes.txt"), "Keep this");
                Path old = Files.writeString(root.resolve("old.csv"), "n\n1\n");
                write(rig, kind.sink(folder).mode(WriteMode.OVERWRITE), rows(0, 1, 1));
                assertThat(notes).exists();
                assertThat(old).doesNotExist();
            }
        }
    }

    @Test
    void everyModeWorksOnS3() {
        try (S3Server server = new S3Server();
                Rig rig = Rig.open(BackendKind.CPU)) {
            for (Kind kind : KINDS) {
                checkEveryMode(
                        rig,
                        kind.sink(server.root).s3(server.options()),
                        kind.source(server.root).s3(server.options()));
                assertThat(DataFormat.detect(server.root + "/" + kind.extension, server.options())
                                .block())
                        .isEqualTo(kind.format);
            }
        }
    }

    @OnBothBackends
    void filesKeepToTheirLimitsAndPartitionsToTheOrderOfTheirRows(BackendKind backend) {
        List<List<Object>> rows = rows(0, 1500, 2);
        try (Rig rig = Rig.open(backend)) {
            for (Kind kind : KINDS) {
                WriteResult result =
                        write(rig, kind.sink(folder).partitionBy("k").maxFileSize(4000), rows);
                assertThat(result.files()).hasSizeGreaterThan(4).allSatisfy(file -> {
                    assertThat(file.path()).contains("/k=").endsWith("." + kind.extension);
                    assertThat(Path.of(file.path())).hasSize(file.byteSize());
                    assertThat(file.byteSize()).isLessThanOrEqualTo(4000);
                });
                assertThat(rig.rows(kind.source(folder).read(rig.gpu)))
                        .isEqualTo(rows.stream()
                                .sorted(Comparator.comparing(row -> (Long) row.get(2)))
                                .toList());

                FileSink<?> again = kind.sink(folder).mode(WriteMode.OVERWRITE);
                assertThat(write(rig, again.maxFileRows(700), rows).files())
                        .extracting(WrittenFile::rowCount)
                        .containsExactly(700L, 700L, 100L);
                assertThatThrownBy(() -> write(rig, again.maxFileSize(20), rows))
                        .hasMessageContaining("with a single row");
            }
        }
    }

    /** A bucket of these is shared among several tasks, and their text is buffered as lists of bytes. */
    @OnBothBackends
    void wideRowsKeepTheirOrderThroughASmallBudget(BackendKind backend) {
        List<List<Object>> rows = LongStream.range(0, 1000)
                .mapToObj(n -> row(n, ("x" + n).repeat(2500), 7L))
                .toList();
        try (Rig rig = Rig.open(backend, builder -> builder.deviceMemory(64 << 20))) {
            for (Kind kind : List.of(KINDS.get(3), KINDS.get(4))) {
                write(rig, kind.sink(folder).partitionBy("k"), rows);
                assertThat(rig.rows(kind.source(folder).read(rig.gpu)).equals(rows))
                        .as(kind.extension)
                        .isTrue();
            }
        }
    }

    @Test
    void anAppendMustHaveTheFormatAndTheColumnsOfTheDataset() throws IOException {
        Schema renamed = schema(field("n", INT64), field("words", STRING), field("k", INT32));
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (Kind kind : KINDS) {
                FileSink<?> sink = kind.sink(folder).mode(WriteMode.APPEND);
                write(rig, sink, List.of());
                write(rig, sink, rows(0, 3, 2));
                List<String> before = Datasets.entries(folder);

                assertThatThrownBy(() -> sink.write(rig.tables(renamed, rows(0, 3, 2), 3))
                                .block())
                        .hasMessageContaining("\"words\" is not expected; \"text\" is missing");
                for (DataFormat other : DataFormat.values()) {
                    FileSink<?> wrong =
                            other.sink(folder + "/" + kind.extension).mode(WriteMode.APPEND);
                    if (other != kind.format) {
                        assertThatThrownBy(() -> write(rig, wrong, rows(0, 3, 2)))
                                .isInstanceOf(DatasetException.class)
                                .hasMessageContainingAll("." + kind.extension, "not");
                    }
                }
                assertThat(Datasets.entries(folder)).isEqualTo(before);
            }

            CsvSink csv = CsvSink.to(folder.resolve("csv")).mode(WriteMode.APPEND);
            assertThatThrownBy(() -> write(rig, csv.delimiter(';'), rows(0, 3, 2)))
                    .hasMessageContaining("\"n,text,k\" is missing");
            Schema retyped = schema(field("n", INT32), field("text", STRING), field("k", INT32));
            assertThatThrownBy(() -> ArrowSink.to(folder.resolve("arrow"))
                            .mode(WriteMode.APPEND)
                            .write(rig.tables(retyped, rows(0, 3, 2), 3))
                            .block())
                    .hasMessageContaining("\"n\" is int32 instead of int64");
            write(rig, csv.compression(Compression.ZSTD), rows(3, 6, 2));
            assertThat(sorted(rig, CsvSource.of(folder.resolve("csv")))).isEqualTo(rows(0, 6, 2));
        }
    }

    @OnBothBackends
    void aFailureOrACancelPublishesNothing(BackendKind backend) throws IOException {
        try (Rig rig = Rig.open(backend, builder -> builder.hostMemory(8 << 20))) {
            Flux<GpuTable> tables = Numbers.tables(rig, 4, 50_000);
            CsvSink sink = CsvSink.to(folder);
            assertThatThrownBy(() -> sink.write(tables.concatWith(Mono.error(new IllegalStateException("Broken"))))
                            .block())
                    .hasMessageContaining("Broken");
            long before = rig.gpu.stats().bytesWritten();
            Disposable running = sink.write(tables.repeat()).subscribe();
            Rig.await("files are staged", () -> rig.gpu.stats().bytesWritten() > before);
            running.dispose();
            rig.assertNothingIsHeld();
            assertThat(Datasets.entries(folder)).isEmpty();
        }
    }

    @Test
    void theLastCodecCountsAndSnappyIsRefusedAtOnce() {
        assertThat(JsonSink.to(folder)
                        .gzip()
                        .compression(Compression.NONE)
                        .spec()
                        .format()
                        .fileFormat()
                        .extension())
                .isEqualTo("jsonl");
        for (FileSink<?> sink : List.of(CsvSink.to(folder).gzip(), JsonSink.to(folder), ArrowSink.to(folder))) {
            assertThatThrownBy(() -> sink.compression(Compression.SNAPPY)).hasMessageContaining("Only Parquet");
        }
    }
}
