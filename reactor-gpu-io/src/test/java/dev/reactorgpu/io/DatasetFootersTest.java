package dev.reactorgpu.io;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.Internals;
import dev.reactorgpu.io.internal.filter.IntegerRange;
import dev.reactorgpu.io.internal.scan.DatasetFooters;
import dev.reactorgpu.io.internal.scan.DatasetStatistics;
import dev.reactorgpu.io.internal.scan.FooterScan;
import dev.reactorgpu.io.internal.scan.ScanPlan;
import dev.reactorgpu.io.internal.storage.LocalStorage;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.testing.Interceptor;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DatasetFootersTest {
    @TempDir
    Path folder;

    private DatasetFooters footers(boolean always) {
        return IoInternals.footers(ParquetSource.of(folder), always ? Integer.MAX_VALUE : 0)
                .block();
    }

    @OnBothBackends
    void aScanOfASurveyTouchesOnlyTheChunksThatItWants(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            Datasets.numbers(rig, folder, 10, 100);
            List<String> calls = new CopyOnWriteArrayList<>();
            ParquetSource source = ParquetSource.of(folder)
                    .storages(location -> Interceptor.wrap(Storage.class, new LocalStorage(), calls::add));
            DatasetFooters footers = IoInternals.footers(source, 0).block();
            assertThat(footers.statistics())
                    .isEqualTo(new DatasetStatistics(
                            1000, Map.of("n", new IntegerRange(0, 999)), Set.of("n"), Map.of(), Map.of()));
            calls.clear();
            long[] read = Numbers.read(
                    rig,
                    Internals.publish(FooterScan.flux(
                            Internals.engine(rig.gpu),
                            footers,
                            new ScanPlan(
                                    List.of("n"),
                                    false,
                                    IoInternals.all(List.of(ParquetFilter.lt("n", 500))),
                                    () -> IoInternals.all(List.of(ParquetFilter.in("n", List.of(50, 950)))),
                                    null,
                                    null))));
            assertThat(read).isEqualTo(Numbers.upTo(100));
            assertThat(calls).filteredOn(call -> !call.equals("hashCode")).containsExactly("read");
        }
    }

    @Test
    void oneRowGroupWithoutStatisticsLeavesTheLimitsUnknown() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Datasets.numbers(rig, folder, 3, 100);
            String last = Datasets.entries(folder).stream()
                    .filter(name -> name.endsWith(".parquet"))
                    .reduce((first, second) -> second)
                    .orElseThrow();
            Datasets.editFooter(
                    folder.resolve(last),
                    footer -> footer.row_groups.get(0).columns.get(0).meta_data.unsetStatistics());
            assertThat(footers(true).statistics()).isEqualTo(DatasetStatistics.ofRows(300));
        }
    }

    @Test
    void theFootersOfPartitionsAreReadOnlyIfAskedFor() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Datasets.numbers(rig, folder.resolve("k=1"), 1, 100);
            Datasets.numbers(rig, folder.resolve("k=2"), 1, 100);
            assertThat(footers(false).isComplete()).isFalse();
            assertThat(footers(true).isComplete()).isTrue();
            assertThat(footers(true).statistics().clustered()).containsExactly("k");
        }
    }
}
