package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.internal.util.Parallel;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import software.amazon.awssdk.core.async.AsyncRequestBody;

class S3Test {

    private static final int LARGE = 3_000_000;

    private S3Server server;
    private String root;
    private S3Options s3;

    @BeforeEach
    void connect() {
        server = new S3Server();
        root = server.root;
        s3 = server.options();
    }

    @AfterEach
    void noUploadIsLeftOpen() {
        if (server != null) {
            server.close();
        }
    }

    private ParquetSink sink(S3Options options) {
        return ParquetSink.to(root).s3(options).compression(Compression.NONE).mode(WriteMode.OVERWRITE);
    }

    private long sum(Rig rig, S3Options options) {
        return ParquetSource.of(root)
                .s3(options)
                .read(rig.gpu)
                .as(GpuFlux.use(tables -> tables.map(table -> rig.rows(table).stream()
                        .mapToLong(row -> (Long) row.get(0))
                        .sum())))
                .reduce(0L, Long::sum)
                .block();
    }

    @OnBothBackends
    void aFileOfSeveralPartsIsWrittenWithinTheHostBudgetAndReadInRanges(BackendKind kind) {
        try (Rig rig = Rig.open(kind, builder -> builder.hostMemory(8 << 20))) {
            WriteResult result =
                    sink(s3).write(Numbers.tables(rig, 30, LARGE / 30)).block();
            assertThat(result.files())
                    .singleElement()
                    .extracting(WrittenFile::path)
                    .asString()
                    .startsWith(root + "/part-");
            assertThat(rig.gpu.stats().spilledToDiskBytes())
                    .as("parts that the host budget could not hold")
                    .isPositive();
            assertThat(sum(rig, s3)).isEqualTo((long) LARGE * (LARGE - 1) / 2);
        }
    }

    @Test
    void moreThanAThousandObjectsAreListed(@TempDir Path folder) throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            byte[] file =
                    Files.readAllBytes(Datasets.put(rig, folder.resolve("f"), Numbers.SCHEMA, List.of(Fields.row(1L))));
            Flux.range(0, 1100)
                    .flatMap(
                            i -> Mono.fromFuture(server.client.putObject(
                                    request -> request.bucket(S3Server.BUCKET)
                                            .key(server.prefix + "/k=" + i % 3 + " é/" + i + ".parquet"),
                                    AsyncRequestBody.fromBytes(file))),
                            8)
                    .blockLast();
            assertThat(sum(rig, s3)).isEqualTo(1100);
            assertThat(rig.rows(ParquetSource.of(root + "/*/7?.parquet").s3(s3).read(rig.gpu)))
                    .hasSize(10)
                    .contains(Fields.row(1L, "1 é"));
        }
    }

    @Test
    void aCommitStoppedAtAnyStepIsNeverMisreadAndIsSettledByTheNextWrite() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CommitSteps.stopAtEachStep(rig, root, s3, true);
        }
    }

    @Test
    @Tag("long")
    void filesPositionAndWriteIdAgreeWhereverACommitIsStopped() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            LoggedCommitSteps.stopAtEachStep(rig, s3.settings.apply(root), root, 1, true);
        }
    }

    @Test
    @Tag("long")
    void aCompactionStoppedAtAnyStepLosesAndRepeatsNothing() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CompactionSteps.stopAtEachStep(rig, root, s3, true);
        }
    }

    @Test
    void aFileIsStillReadAfterACompactionHasReplacedIt() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            GrowingDataset dataset = GrowingDataset.at(rig, root, s3);
            dataset.appendInPairs(0, 4);
            ParquetSource listed = dataset.source().reading(IoInternals.list(dataset.source()));
            assertThat(dataset.sink().compact(rig.gpu).block().replacedFileCount())
                    .isEqualTo(4);
            assertThat(rig.rows(listed.read(rig.gpu))).containsExactlyInAnyOrderElementsOf(GrowingDataset.rows(0, 4));
        }
    }

    @Test
    void aListingSkipsMostOfALongLog() {
        Storage storage = s3.settings.apply(root);
        List<String> names = IntStream.range(0, 2100)
                .mapToObj(i -> "_reactor-gpu-log/writes/" + i)
                .toList();
        Parallel.forEach(names, 8, name -> storage.touch(root + "/" + name));
        storage.touch(root + "/A=1/before");
        storage.touch(root + "/after");
        assertThat(storage.list(root, folder -> !folder.endsWith("log")))
                .hasSizeLessThan(1100)
                .extracting(StoredFile::name)
                .contains("before", "after");
    }

    @Test
    void simultaneousAppendsAllLand() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Flux.range(0, 4)
                    .flatMap(i -> sink(s3).mode(WriteMode.APPEND).write(Numbers.tables(rig, 1, 5)))
                    .blockLast();
            assertThat(sum(rig, s3)).isEqualTo(40);
        }
    }

    @Test
    void aFailedPipelineAbortsItsUploads() {
        try (Rig rig = Rig.open(BackendKind.CPU, builder -> builder.hostMemory(8 << 20))) {
            Mono<GpuTable> failure = Mono.<GpuTable>fromCallable(() -> {
                        Rig.await("an upload has begun", () -> !server.uploads().isEmpty());
                        throw new IllegalStateException("late");
                    })
                    .subscribeOn(Schedulers.boundedElastic());
            assertThatThrownBy(
                            sink(s3).write(Numbers.tables(rig, 30, LARGE / 30).concatWith(failure))::block)
                    .hasMessage("late");
            assertThat(s3.settings.apply(root).list(root, folder -> true)).isEmpty();
        }
    }

    @Test
    void aBriefFailureIsRetriedAndALastingOneLeavesTheOldDataWhole() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU);
                FlakyProxy proxy = new FlakyProxy(server.endpoint.getPort())) {
            S3Options flaky = s3.endpoint(proxy.endpoint());
            long expected = (long) LARGE * (LARGE - 1) / 2;
            proxy.cutAfter(10 << 20, false);
            sink(flaky).write(Numbers.tables(rig, 30, LARGE / 30)).block();
            assertThat(proxy.hasRecovered()).isTrue();
            proxy.cutAfter(10 << 20, false);
            assertThat(sum(rig, flaky)).isEqualTo(expected);
            assertThat(proxy.hasRecovered()).isTrue();

            proxy.cutAfter(10 << 20, true);
            assertThatThrownBy(() -> sum(rig, flaky))
                    .isInstanceOf(DatasetException.class)
                    .hasMessageContaining(root + "/part-");
            proxy.cutAfter(10 << 20, true);
            assertThatThrownBy(sink(flaky).write(Numbers.tables(rig, 20, LARGE / 30))::block)
                    .isInstanceOf(DatasetException.class)
                    .hasMessageContaining(root);
            assertThat(sum(rig, s3)).isEqualTo(expected);

            assertThat(server.uploads()).isNotEmpty();
            sink(s3).write(Numbers.tables(rig, 1, 5)).block();
            assertThat(sum(rig, s3)).isEqualTo(10);
        }
    }

    @Test
    void wrongCredentialsAreAnErrorThatNamesTheDataset() {
        assertThatThrownBy(ParquetSource.of(root)
                        .s3(s3.credentials("test", "wrong", null))
                        .schema()::block)
                .isInstanceOf(DatasetException.class)
                .hasMessageContainingAll(root, "403");
    }

    @Test
    void aRewriteOfOneObjectKeepsAnAppend() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            String file = sink(s3).write(Numbers.tables(rig, 1, 5))
                    .block()
                    .files()
                    .get(0)
                    .path();
            Mono<GpuTable> append = sink(s3).mode(WriteMode.APPEND)
                    .write(Numbers.tables(rig, 1, 3))
                    .then(Mono.empty());
            Flux<GpuTable> last = ParquetSource.of(file)
                    .s3(s3)
                    .filter(ParquetFilter.eq("n", 4))
                    .read(rig.gpu);
            sink(s3).write(Flux.concat(List.of(last, append))).block();
            assertThat(sum(rig, s3)).isEqualTo(7);
        }
    }
}
