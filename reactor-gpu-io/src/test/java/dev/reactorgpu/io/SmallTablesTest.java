package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.testing.Jvm;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class SmallTablesTest {
    @TempDir
    Path folder;

    @OnBothBackends
    void oneRowTablesDoNotPileUpAndShareARowGroup(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            AtomicLong mostOpen = new AtomicLong();
            WriteResult result = ParquetSink.to(folder)
                    .write(Numbers.tables(rig, 3000, 1)
                            .doOnNext(table ->
                                    mostOpen.accumulateAndGet(rig.gpu.stats().openTables(), Math::max)))
                    .block();
            assertThat(mostOpen).hasValueLessThan(500);
            assertThat(Datasets.footer(result.files().get(0).path()).getRow_groups())
                    .hasSize(1);
            assertThat(Numbers.read(rig, ParquetSource.of(folder).read(rig.gpu)))
                    .isEqualTo(Numbers.upTo(3000));
        }
    }

    @Test
    @Tag("long")
    void aMillionOneRowTablesFitASmallHeapInOneWrite() throws Exception {
        ProcessBuilder jvm = Jvm.command(OneRowTables.class, folder.toString());
        jvm.command().add(1, "-Xmx64m");
        Jvm.assertSucceeds(jvm);
    }

    static final class OneRowTables {
        record Event(long id, String text, int key) {}

        private OneRowTables() {}

        public static void main(String[] arguments) {
            try (Rig rig = Rig.open(BackendKind.CPU)) {
                WriteResult result = ParquetSink.to(arguments[0])
                        .partitionBy("key")
                        .write(Flux.range(0, 1_000_000)
                                .map(i ->
                                        rig.gpu.fromRecords(Event.class, List.of(new Event(i, "event " + i, i % 50)))))
                        .block();
                assertThat(result.files()).hasSize(50).allMatch(file -> file.rowCount() == 20_000);
            }
        }
    }

    @OnBothBackends
    void smallAndLargeTablesKeepTheirOrder(BackendKind kind) {
        try (Rig rig = Rig.open(kind, settings -> settings.deviceMemory(4 << 20))) {
            Random random = new Random(2);
            AtomicLong total = new AtomicLong();
            Flux<GpuTable> tables = Flux.range(0, 600).map(i -> {
                int rows = random.nextInt(100) == 0 ? 10_000 : random.nextInt(600);
                return Numbers.table(rig, total.getAndAdd(rows), rows);
            });
            ParquetSink.to(folder).write(tables).block();
            assertThat(Numbers.read(rig, ParquetSource.of(folder).read(rig.gpu)))
                    .isEqualTo(Numbers.upTo(total.get()));
        }
    }
}
