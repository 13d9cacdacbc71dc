package dev.reactorgpu.io;

import static dev.reactorgpu.internal.util.Counter.ROWS_READ;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.io.internal.storage.ReadBatch;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.Interceptor;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Reads from object storage are joined and overlap, and give the same bytes. */
class RemoteReadTest {
    private static final int MIB = 1 << 20;

    @AutoClose
    private final StrictS3 s3 = new StrictS3();

    private final Storage storage = s3.options().settings.apply("s3://bucket");

    RemoteReadTest() throws IOException {}

    private static StoredFile stored(String key, long size) {
        return new StoredFile("s3://bucket/" + key, size, 0, "1", false);
    }

    @Test
    void rangesThatLieCloseShareARequestInAnyOrderAndLongOnesAreSplit() {
        byte[] object = new byte[12 * MIB];
        new Random(1).nextBytes(object);
        s3.objects.put("a", object);
        int[][] ranges = {{50_000, 10}, {0, 100}, {90, 2000}, {95, 1}, {7, 0}, {MIB, 100}, {2 * MIB, 9 * MIB}};
        ReadBatch batch = new ReadBatch();
        List<ByteBuffer> targets = new ArrayList<>();
        for (int[] range : ranges) {
            ByteBuffer target = ByteBuffer.allocateDirect(range[1]);
            targets.add(target);
            batch.add(storage, stored("a", object.length), range[0], target);
        }
        batch.run();
        for (int i = 0; i < ranges.length; i++) {
            assertThat(targets.get(i)).isEqualTo(ByteBuffer.wrap(object, ranges[i][0], ranges[i][1]));
        }
        assertThat(s3.rangeRequests).hasValue(1 + 1 + 3);
    }

    @Test
    void aFailedBatchNamesItsFileAndGivesBackItsConnections() {
        s3.objects.put("there", new byte[] {42});
        ByteBuffer shared = ByteBuffer.allocate(4 * MIB);
        for (int round = 0; round < 3; round++) {
            ReadBatch batch = new ReadBatch();
            // Together these need nearly all slots, so a leak would stop the next round.
            for (int i = 0; i < 42; i++) {
                batch.add(storage, stored("gone", 200 * MIB), 4L * MIB * i, shared);
            }
            assertThatThrownBy(batch::run)
                    .isInstanceOf(DatasetException.class)
                    .hasMessageContaining("s3://bucket/gone");
        }
        assertThat(storage.readAll(stored("there", 1))).containsExactly(42);
    }

    private void putFiles(Rig rig, Path folder, int count) throws IOException {
        byte[] file =
                Files.readAllBytes(Datasets.put(rig, folder.resolve("f"), Numbers.SCHEMA, List.of(Fields.row(7L))));
        for (int i = 0; i < count; i++) {
            s3.objects.put("data/f" + i, file);
        }
    }

    private ParquetSource watched(String key, Consumer<String> beforeCall) {
        Storage watched = Interceptor.wrap(Storage.class, storage, beforeCall);
        return ParquetSource.of("s3://bucket/" + key).storages(location -> watched);
    }

    @Test
    void theLooksBeforeTheListingShareARoundTrip(@TempDir Path folder) throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            putFiles(rig, folder, 3);
            AtomicInteger looks = new AtomicInteger();
            ParquetSource source = watched("data", method -> {
                if (method.equals("unlessDenied") || method.equals("find") || method.equals("listShallow")) {
                    looks.incrementAndGet();
                    Rig.await("the name, the journals and the marker are all asked for", () -> looks.get() >= 3);
                }
            });
            assertThat(rig.rows(source.read(rig.gpu))).hasSize(3);
        }
    }

    @Test
    void anObjectIsReadAlthoughItsNameCannotBeListed(@TempDir Path folder) throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            putFiles(rig, folder, 1);
            Consumer<String> noListing = method -> {
                if (method.startsWith("list")) {
                    throw new DatasetException("no listing");
                }
            };
            assertThat(rig.rows(watched("data/f0", noListing).read(rig.gpu))).containsExactly(Fields.row(7L));
            assertThatThrownBy(watched("data", noListing).schema()::block).hasMessageContaining("no listing");
        }
    }

    @Test
    void aScanFetchesAllFootersWithTheFirstAndASchemaDoesNot(@TempDir Path folder) throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            putFiles(rig, folder, 20);
            AtomicInteger reads = new AtomicInteger();
            ParquetSource source = watched("data", method -> reads.addAndGet(method.equals("read") ? 1 : 0));

            assertThat(IoInternals.footers(source, Integer.MAX_VALUE).block().isComplete())
                    .isTrue();
            assertThat(reads).hasValue(1);
            assertThat(s3.rangeRequests.getAndSet(0)).isEqualTo(20);

            source.schema(Numbers.SCHEMA).schema().block();
            assertThat(s3.rangeRequests).hasValue(1);
        }
    }

    @Test
    void footersThatAQueryWillNotKeepAreNotFetchedAhead(@TempDir Path folder) throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            putFiles(rig, folder, 300);
            ParquetSource source =
                    ParquetSource.of("s3://bucket/data").s3(s3.options()).schema(Numbers.SCHEMA);

            assertThat(IoInternals.footers(source, 0).block().isComplete()).isFalse();
            assertThat(s3.rangeRequests).hasValue(1);
        }
    }

    @OnBothBackends
    void scansGiveTheRowsOfLocalFilesWhateverFitsInABatch(BackendKind kind, @TempDir Path folder) throws IOException {
        for (int i = 0; i < 3; i++) {
            int groupRows = i == 0 ? 6000 : 500;
            Path file = PagedFiles.write(
                    folder.resolve("f" + i),
                    6000,
                    i,
                    options -> options.withRowGroupRowCountLimit(groupRows)
                            .withBloomFilterNDV("text", 1000)
                            .withPageRowCountLimit(25)
                            .withMinRowCountForPageSizeCheck(1));
            s3.objects.put("data/f" + i, Files.readAllBytes(file));
        }
        ParquetSource local = ParquetSource.of(folder);
        ParquetSource remote = ParquetSource.of("s3://bucket/data").s3(s3.options());
        for (long memory : new long[] {4 * MIB, 256 * MIB}) {
            try (Rig rig = Rig.open(kind, settings -> settings.deviceMemory(memory))) {
                int before = s3.rangeRequests.get();
                assertThat(rig.rows(remote.read(rig.gpu))).isEqualTo(rig.rows(local.read(rig.gpu)));
                assertThat(s3.rangeRequests.get() - before).isLessThan(memory > 4 * MIB ? 15 : 100);

                ParquetFilter filter = ParquetFilter.eq("id", 4321);
                CountedRead read = CountedRead.of(rig, remote, filter);
                assertThat(read.ids()).containsExactly(4321L, 4321L, 4321L);
                assertThat(read.count(ROWS_READ)).isEqualTo(3 * 25);
            }
        }
    }
}
