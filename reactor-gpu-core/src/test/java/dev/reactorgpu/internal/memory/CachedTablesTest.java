package dev.reactorgpu.internal.memory;

import static dev.reactorgpu.internal.memory.CountedTiers.onDevice;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.error.SpillException;
import dev.reactorgpu.internal.memory.CountedTiers.Moved;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class CachedTablesTest {
    private static final int AMPLE = 10_000;

    @TempDir
    Path folder;

    private static Moved scans(CountedTiers tiers, List<TableCell> cells, int count) {
        return tiers.during(() -> IntStream.range(0, count).forEach(pass -> tiers.scan(cells)));
    }

    @Test
    void aTableIsDownloadedOnceButEachEvictionCountsAsSpilled() {
        try (CountedTiers tiers = new CountedTiers(10, AMPLE, 0, folder)) {
            List<TableCell> cache = tiers.cache(10);
            Moved moved = tiers.during(() -> {
                for (int round = 0; round < 3; round++) {
                    tiers.step(10, List.of());
                    cache.forEach(tiers::checkHostCopy);
                    tiers.scan(cache);
                }
            });
            assertThat(moved).isEqualTo(new Moved(10, 30, 0, 10, 0, 0));
            assertThat(tiers.spilled()).isEqualTo(30);
        }
    }

    @Test
    void aRepeatedScanKeepsMostOfTheDeviceAndALaterOneTakesItOver() {
        try (CountedTiers tiers = new CountedTiers(100, AMPLE, 0, folder)) {
            List<TableCell> first = tiers.cache(150);
            List<TableCell> second = tiers.cache(150);
            for (List<TableCell> cache : List.of(first, second, first)) {
                scans(tiers, cache, 4);
                assertThat(scans(tiers, cache, 4).uploaded()).isBetween(4 * 50L, 4 * 55L);
            }
        }
    }

    @Test
    void unreadTablesLeaveFirstThenReadOnesThenAwaitedOnesThenOrdinaryOnes() {
        try (CountedTiers tiers = new CountedTiers(40, AMPLE, 0, folder)) {
            List<TableCell> ordinary = tiers.tables(10);
            List<TableCell> awaited = tiers.cache(10);
            List<TableCell> read = tiers.cache(10);
            tiers.scan(read);
            tiers.scan(awaited);
            List<TableCell> unread = tiers.cache(10);
            tiers.step(10, List.of());
            assertThat(List.of(onDevice(unread), onDevice(read))).containsExactly(0L, 10L);

            Reservation running = tiers.ask(new Activity(), 0, List.of(), false).join();
            CompletableFuture<Reservation> huge = tiers.ask(new Activity(), 31, List.of(), false);
            assertThat(huge).isNotDone();
            Reservation reader = tiers.queue(awaited.subList(0, 5), 0);
            tiers.finish(running, grant -> grant);
            assertThat(huge.join().victims).hasSize(21).endsWith(ordinary.get(0));
            assertThat(huge.join().victims.subList(15, 20)).hasSameElementsAs(awaited.subList(0, 5));
            assertThat(reader.cancel()).isTrue();
            tiers.finish(huge.join(), grant -> grant);
        }
    }

    @Test
    void pinnedMemoryGoesToWhatIsReadAlsoWhenThatChanges() {
        try (CountedTiers tiers = new CountedTiers(2, 40, AMPLE, folder)) {
            List<TableCell> cache = tiers.cache(80);
            List<TableCell> fromDisk = cache.subList(60, 78);
            scans(tiers, fromDisk, 1);
            assertOnlyPinned(scans(tiers, fromDisk, 10));

            List<TableCell> later = cache.subList(20, 38);
            scans(tiers, later, 25);
            assertOnlyPinned(scans(tiers, later, 10));
        }
    }

    private static void assertOnlyPinned(Moved moved) {
        assertThat(moved.fromPinned()).isPositive();
        assertThat(moved).isEqualTo(new Moved(0, moved.fromPinned(), 0, 0, 0, 0));
    }

    @ParameterizedTest
    @ValueSource(ints = {30, 60})
    void aScanLargerThanPinnedMemorySwapsNothing(int size) {
        try (CountedTiers tiers = new CountedTiers(1, 40, AMPLE, folder)) {
            List<TableCell> hot = tiers.cache(100).subList(30, 30 + size);
            scans(tiers, hot, 2);
            long onDisk = 30L * Math.max(0, size - 40);
            long pageable = 30L * Math.min(20, size - 20);
            assertThat(scans(tiers, hot, 30)).isEqualTo(new Moved(0, 30 * 20 + onDisk, pageable, onDisk, 0, onDisk));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void ordinaryTablesTakeHostMemoryFromCachedOnes(boolean read) {
        try (CountedTiers tiers = new CountedTiers(10, 20, AMPLE, folder)) {
            List<TableCell> cache = tiers.cache(30);
            scans(tiers, cache, read ? 3 : 0);
            List<TableCell> ordinary = tiers.tables(28);
            assertThat(scans(tiers, ordinary, 2).fromDisk()).isZero();
            tiers.scan(cache);
        }
    }

    @ParameterizedTest
    @CsvSource({"20, 0", "0, 20", "10, 10"})
    void keptCopiesTakeNoRoomThatTablesNeed(int host, int disk) {
        try (CountedTiers tiers = new CountedTiers(10, host, disk, folder)) {
            // One place of the thirty stays free, since a table leaves the device before another comes back.
            List<TableCell> cache = tiers.cache(20);
            scans(tiers, cache, 3);
            List<TableCell> ordinary = tiers.tables(9);
            for (int round = 0; round < 3; round++) {
                tiers.scan(cache);
                tiers.scan(ordinary);
            }
            List<TableCell> last = tiers.tables(1);
            assertThatThrownBy(() -> tiers.table(1))
                    .isInstanceOf(SpillException.class)
                    .hasMessageContaining("diskLimit");
            tiers.free(last);
            tiers.scan(cache);
            tiers.scan(ordinary);
        }
    }

    @ParameterizedTest
    @CsvSource({"55, true", "70, true", "90, true", "55, false", "70, false", "90, false"})
    void stepsRunSideBySideAndEvictOnlyWhatTheyLack(int percent, boolean source) {
        try (CountedTiers tiers = new CountedTiers(100, AMPLE, 0, folder)) {
            List<TableCell> cache = tiers.cache(percent);
            Activity pipeline = new Activity();
            List<CompletableFuture<Reservation>> steps = List.of(
                    tiers.ask(pipeline, 10, List.of(), source),
                    tiers.ask(pipeline, 10, List.of(), source),
                    tiers.ask(pipeline, 10, List.of(), false));
            assertThat(steps).allMatch(CompletableFuture::isDone);
            steps.forEach(step -> tiers.finish(step.join(), grant -> grant));
            assertThat(onDevice(cache)).isEqualTo(Math.min(percent, 70));
        }
    }

    @Test
    void besideACacheSourcesStillFillOnlyTheirShare() {
        try (CountedTiers tiers = new CountedTiers(100, AMPLE, 0, folder)) {
            List<TableCell> cache = tiers.cache(20);
            List<TableCell> ordinary = tiers.tables(70);
            Activity pipeline = new Activity();
            Reservation running = tiers.ask(pipeline, 1, List.of(), false).join();
            CompletableFuture<Reservation> source = tiers.ask(pipeline, 10, List.of(), true);
            assertThat(source).isNotDone();
            tiers.finish(running, grant -> grant);
            tiers.finish(source.join(), grant -> grant);
            assertThat(List.of(onDevice(ordinary), onDevice(cache))).containsExactly(50L, 20L);
        }
    }

    @Test
    void aCancelledStepNoLongerHoldsItsInputsOnTheDevice() {
        try (CountedTiers tiers = new CountedTiers(10, AMPLE, 0, folder)) {
            List<TableCell> cache = tiers.cache(10);
            Reservation running = tiers.ask(new Activity(), 0, List.of(), false).join();
            Reservation blocker = tiers.queue(List.of(), 11);
            Reservation reader = tiers.queue(cache, 0);
            CompletableFuture<Reservation> large = tiers.ask(new Activity(), 8, List.of(), false);
            assertThat(reader.cancel()).isTrue();
            assertThat(blocker.cancel()).isTrue();
            assertThat(large).isDone();
            // Closing the cache while its tables are leaving loses nothing either.
            tiers.free(cache);
            tiers.finish(large.join(), grant -> grant);
            tiers.finish(running, grant -> grant);
        }
    }

    @Test
    void threadsThatReadSpillAndCloseAtOnceSeeTheRightValues() {
        try (CountedTiers tiers = new CountedTiers(12, 16, AMPLE, folder)) {
            List<TableCell> shared = tiers.cache(40);
            List<CompletableFuture<Void>> threads = new ArrayList<>();
            for (int seed = 0; seed < 4; seed++) {
                Random random = new Random(seed);
                threads.add(CompletableFuture.runAsync(
                        () -> {
                            for (int round = 0; round < 150; round++) {
                                List<TableCell> own = random.nextBoolean() ? tiers.cache(3) : tiers.tables(3);
                                int from = random.nextInt(1 + random.nextInt(35));
                                tiers.scan(shared.subList(from, from + 5));
                                tiers.checkHostCopy(shared.get(random.nextInt(40)));
                                tiers.scan(own);
                                tiers.free(own);
                            }
                        },
                        task -> new Thread(task).start()));
            }
            threads.forEach(CompletableFuture::join);
            assertThat(tiers.spilled()).isGreaterThan(100);
        }
    }
}
