package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.contentOf;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Jvm;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class KilledFollowerTest {
    private static final int ROWS = 400;

    @TempDir
    Path folder;

    /** Copies one dataset to another as it grows, and compacts both, until it is killed. */
    public static void main(String[] arguments) {
        Rig rig = Rig.open(BackendKind.CPU);
        GrowingDataset from = GrowingDataset.at(rig, Path.of(arguments[0]));
        ParquetSink to = GrowingDataset.at(rig, Path.of(arguments[1])).sink();
        Flux.merge(
                        to.position()
                                .flatMapMany(position -> to.writeRolling(
                                        from.source().follow(rig.gpu, position),
                                        CommitTrigger.every(Duration.ofMillis(20))
                                                .orRows(2))),
                        Flux.just(from.sink(), to)
                                .concatMap(sink -> sink.compact(rig.gpu).delayElement(Duration.ofMillis(50)))
                                .repeat())
                .blockLast(Duration.ofMinutes(2));
    }

    @Test
    @Tag("long")
    void aCopyThatIsKilledAgainAndAgainEndsWithEachRowOnce() throws Exception {
        Random random = new Random(1);
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            GrowingDataset from = GrowingDataset.at(rig, folder.resolve("from"));
            GrowingDataset to = GrowingDataset.at(rig, folder.resolve("to"));
            ParquetSource copied = to.source().schema(GrowingDataset.SCHEMA);
            for (int rows = 0; rows < ROWS; rows += 50) {
                from.appendInPairs(rows, rows + 50);
                int wanted = rows + 50 == ROWS ? ROWS : rows + 1 + random.nextInt(40);
                Process copy = Jvm.command(
                                KilledFollowerTest.class, from.source().toString(), copied.toString())
                        .redirectErrorStream(true)
                        .redirectOutput(folder.resolve("output").toFile())
                        .start();
                try {
                    Rig.await("the copy has " + wanted + " rows", () -> {
                        assertThat(copy.isAlive())
                                .as(() -> contentOf(folder.resolve("output").toFile()))
                                .isTrue();
                        List<List<Object>> seen = rig.rows(copied.read(rig.gpu));
                        assertThat(seen).containsExactlyInAnyOrderElementsOf(GrowingDataset.rows(0, seen.size()));
                        return seen.size() >= wanted;
                    });
                } finally {
                    copy.destroyForcibly().waitFor();
                }
            }
            assertThat(to.read()).containsExactlyInAnyOrderElementsOf(GrowingDataset.rows(0, ROWS));
            assertThat(from.read()).containsExactlyInAnyOrderElementsOf(GrowingDataset.rows(0, ROWS));
        }
    }
}
