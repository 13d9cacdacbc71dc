package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.internal.commit.CommitInfo;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.storage.LocalStorage;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.testing.Interceptor;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CommitLogTest {
    private final Storage storage = new LocalStorage();

    @TempDir
    Path folder;

    private Rig rig;
    private LoggedDataset dataset;

    @BeforeEach
    void open() {
        rig = Rig.open(BackendKind.CPU);
        dataset = new LoggedDataset(rig, storage, folder.toString());
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Tag("long")
    @ParameterizedTest(name = "after {0} commits, the process dies: {1}")
    @CsvSource({"0,true", "0,false", "1,true", "1,false"})
    void filesPositionAndWriteIdAgreeWhereverACommitIsStopped(int earlier, boolean forever) {
        LoggedCommitSteps.stopAtEachStep(rig, storage, folder.toString(), earlier, forever);
    }

    @Test
    void theSecondOfTwoWritersOfAStreamIsRefused() {
        dataset.append(1);
        try (Transaction late = dataset.begin()) {
            List<Storage.Pending> files = dataset.stage(late, 7);
            dataset.append(2);
            CommitInfo info = new CommitInfo(
                    null, new CommitInfo.StreamUpdate(LoggedDataset.STREAM, LoggedDataset.at(1), LoggedDataset.at(7)));
            assertThatThrownBy(() -> late.append(files, info))
                    .hasMessageContainingAll(folder.toString(), "\"a stream\" is {p=2}", "from {p=1}", "second copy");
        }
        assertThat(dataset.visible()).isEqualTo(LoggedDataset.upTo(2));
        assertThat(dataset.position()).isEqualTo(2);
    }

    @Test
    void anotherStreamAndAnOverwriteLeaveAPositionAndWriteIdsAlone() {
        dataset.append(1);
        try (Transaction other = dataset.begin()) {
            other.append(
                    List.of(),
                    new CommitInfo(
                            null, new CommitInfo.StreamUpdate("other", LoggedDataset.at(0), LoggedDataset.at(9))));
            other.commit(dataset.stage(other, 5), existing -> existing, CommitInfo.NONE);
        }
        assertThat(dataset.position()).isOne();
        assertThat(dataset.append(1)).isFalse();
        assertThat(dataset.visible()).containsExactly(5L, 5L);
    }

    @ParameterizedTest(name = "there is a log: {0}")
    @CsvSource({"true", "false"})
    void aWriterStopsOnceItsDatasetHasBeenOverwritten(boolean logged) {
        try (Transaction writer = dataset.begin();
                Transaction other = dataset.begin()) {
            writer.commit(dataset.stage(writer, 1), existing -> List.of(), new CommitInfo(logged ? "id" : null, null));
            other.commit(dataset.stage(other, 2), existing -> existing, CommitInfo.NONE);
            assertThatThrownBy(() -> writer.append(dataset.stage(writer, 3), CommitInfo.NONE))
                    .hasMessageContaining(folder + " was overwritten");
        }
        assertThat(dataset.visible()).containsExactly(2L, 2L);
    }

    @Test
    void anAppendAndThePositionCostTheSameAfterManyCommits() {
        AtomicLong work = new AtomicLong();
        LoggedDataset counted =
                dataset.through(Interceptor.wrap(Storage.class, storage, method -> work.incrementAndGet(), result -> {
                    work.addAndGet(result instanceof List<?> listed ? listed.size() : 0);
                    return result;
                }));
        List<Long> costs = new ArrayList<>();
        try (Transaction transaction = counted.begin()) {
            for (int number = 1; number <= 150; number++) {
                work.set(0);
                counted.append(transaction, number);
                assertThat(counted.position()).isEqualTo(number);
                costs.add(work.get());
            }
        }
        // An entry can take one name more or less.
        assertThat(costs.subList(10, 150)).allMatch(cost -> cost <= costs.get(5) + 4);
    }

    @Test
    void aReaderGetsWholeCommitsAlthoughOneRunsBeforeEachOfItsRequests() {
        dataset.append(1);
        AtomicLong commits = new AtomicLong(1);
        AtomicInteger listings = new AtomicInteger();
        Storage raced = Interceptor.wrap(Storage.class, storage, method -> {
            listings.addAndGet(method.equals("list") ? 1 : 0);
            assertThat(commits.get()).as("the reader is not starved").isLessThan(300);
            dataset.append(commits.incrementAndGet());
        });
        List<Long> seen = dataset.through(raced).visible();
        assertThat(seen).isNotEmpty().isEqualTo(LoggedDataset.upTo(seen.size() / 2));
        assertThat(listings).hasValue(1);
    }

    @Test
    void aReaderGetsWholeCommitsAtEachStepOfOne() {
        dataset.append(1);
        List<List<Long>> seen = new ArrayList<>();
        dataset.through(Interceptor.wrap(Storage.class, storage, method -> seen.add(dataset.visible())))
                .append(2);
        assertThat(seen).containsOnly(LoggedDataset.upTo(1), LoggedDataset.upTo(2));
    }

    @Test
    void aDamagedEntryIsNotTakenForTheStart() throws IOException {
        dataset.append(1);
        try (Stream<Path> names = Files.list(folder.resolve("_reactor-gpu-log/commits/1"))) {
            Files.delete(names.filter(name -> !name.toString().endsWith(".sealed"))
                    .findAny()
                    .orElseThrow());
        }
        assertThatThrownBy(dataset::position).hasMessageContainingAll("commits/1", "damaged");
    }

    @Test
    void aWriteToOnePartitionCannotBypassTheLog() {
        dataset.append(1);
        assertThatThrownBy(ParquetSink.to(folder.resolve("k=c")).write(Numbers.tables(rig, 1, 1))::block)
                .hasMessageContainingAll("is a partition of " + folder, "partitionBy");
    }
}
