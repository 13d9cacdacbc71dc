package dev.reactorgpu.io.internal.journal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.io.internal.commit.DatasetLocation;
import dev.reactorgpu.io.internal.commit.Transaction;
import dev.reactorgpu.io.internal.parquet.ParquetFormat;
import dev.reactorgpu.io.internal.storage.LocalStorage;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredLogTest {
    // These are version 1 of the log and version 2 of the journal, and must stay so. The second commit was cut off.
    private static final List<String> LOG = List.of(
            "commits/1/w1.0.H4sIAAAAAAACAw3KMQrAIAwAwD2vyF6EOJQOpY8JRkTQRmKK36_cepY5uVoo4wtNC0ZI2nt1XBE3IkKCZdUz8ntUgemWuePEeI_nAhZBbbLvCT89pvscTAAAAA",
            "commits/1/w1.sealed",
            "commits/2/w2.0.H4sIAAAAAAACAytKTUwuyS_STS8o1c3JT1cw5ErOz83NLFEoN1QwUjAyMDBQMOAqLilKTcxVKFYwtC6wteRKTElRyEstVzBUMOMCAC35Gd1AAAAA",
            "pointers/head.000000000000000001.w1",
            "writes/5e92a53cfa80609c9bf3bdba331150edc48829efa2cb744f0938aa9f06e71ae0");
    private static final String JOURNAL = "reactor-gpu-journal 2\ncommit 2\nadd new token\nend bb09e922\n";

    private final Storage storage = new LocalStorage();

    @TempDir
    Path folder;

    private DatasetLocation dataset() {
        return new DatasetLocation(storage, folder.toString(), ParquetFormat.INSTANCE);
    }

    private void touchInLog(String name) {
        storage.touch(folder + "/_reactor-gpu-log/" + name);
    }

    @ParameterizedTest(name = "it has its seal: {0}")
    @ValueSource(booleans = {true, false})
    void aCutOffCommitEndsAsItIsRead(boolean sealed) throws IOException {
        LOG.forEach(this::touchInLog);
        if (sealed) {
            touchInLog("commits/2/w2.sealed");
        }
        Files.writeString(folder.resolve("old"), "x");
        Files.writeString(folder.resolve("new"), "x");
        Path journal = Files.createDirectory(folder.resolve(".reactor-gpu")).resolve("w2.journal");
        Files.setLastModifiedTime(Files.writeString(journal, JOURNAL), FileTime.fromMillis(0));

        requireState(sealed);
        try (Transaction next = JournalProtocol.INSTANCE.begin(dataset(), 1, () -> false)) {
            next.recover();
        }
        requireState(sealed);
        assertThat(journal).doesNotExist();
        assertThat(Files.exists(folder.resolve("new"))).isEqualTo(sealed);
    }

    private void requireState(boolean sealed) {
        assertThat(Snapshot.of(storage, folder.toString(), ParquetFormat.INSTANCE)
                        .files())
                .extracting(StoredFile::name)
                .isEqualTo(sealed ? List.of("new", "old") : List.of("old"));
        assertThat(JournalProtocol.INSTANCE.progress(dataset(), "s").offsets().last())
                .isEqualTo(Map.of("p", sealed ? 9L : 7L));
        assertThat(JournalProtocol.INSTANCE.isCommitted(dataset(), "an id")).isTrue();
    }

    @Test
    void aLaterVersionIsRefused() {
        TextInNames.encode("w1", "reactor-gpu-log 2\n").forEach(name -> touchInLog("commits/1/" + name));
        touchInLog("commits/1/w1.sealed");
        assertThatThrownBy(() -> JournalProtocol.INSTANCE.progress(dataset(), "s"))
                .hasMessageContainingAll(folder.toString(), "Upgrade");
    }

    @ParameterizedTest(name = "{0} of 6 are over a week old")
    @ValueSource(ints = {0, 3, 6})
    void oldEntriesExpireButNotTheLastTwoOrWriteIds(int old) {
        CommitLog log = new CommitLog(storage, folder.toString());
        for (long number = 1; number <= 6; number++) {
            long time = System.currentTimeMillis()
                    - Duration.ofDays(number <= old ? 8 : 6).toMillis();
            LogEntry entry = new LogEntry("w", number, time, 0, Map.of(), "id " + number, false, List.of(), List.of());
            log.write(entry, "w");
            storage.touch(log.seal(number, "w"));
            log.finish(entry);
        }
        new LogExpiry(log).run(Duration.ZERO);
        assertThat(LongStream.rangeClosed(1, 6)
                        .filter(number -> log.read(number) != null)
                        .boxed())
                .isEqualTo(
                        LongStream.rangeClosed(Math.min(old, 4) + 1, 6).boxed().toList());
        assertThat(JournalProtocol.INSTANCE.isCommitted(dataset(), "id 1")).isTrue();
    }
}
