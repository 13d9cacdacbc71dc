package dev.reactorgpu.spark;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.sql.RandomComparison;
import dev.reactorgpu.sql.Samples;
import dev.reactorgpu.sql.SqlContext;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(1200)
class ClusterSqlTest {
    @TempDir
    Path folder;

    @OnBothBackends
    void randomQueriesMatchDuckDbWithPartitionedJoins(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=1m", "broadcast-limit=0")) {
            new RandomComparison(folder, frame -> local.cluster.toFlux(frame, local.rig.gpu)).check(20);
        }
    }

    @Test
    @Tag("long")
    void theWholeLanguageRuns() throws SQLException {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU)) {
            Samples.compareLanguage(folder, frame -> local.cluster.toFlux(frame, local.rig.gpu));
        }
    }

    @Test
    void explainIsRefusedByName() {
        try (LocalSpark local = new LocalSpark(BackendKind.CPU)) {
            assertThatThrownBy(() -> local.rows(SqlContext.create().query("EXPLAIN SELECT 1")))
                    .hasMessageContaining("EXPLAIN cannot be read on a cluster");
        }
    }
}
