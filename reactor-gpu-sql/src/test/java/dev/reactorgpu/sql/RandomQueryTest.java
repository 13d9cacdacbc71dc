package dev.reactorgpu.sql;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 1, unit = java.util.concurrent.TimeUnit.HOURS)
class RandomQueryTest {
    /** On the GPU, nearly every step of a plan compiles a kernel. */
    @OnBothBackends
    void randomQueriesMatchDuckDb(BackendKind kind, @TempDir Path folder) {
        try (Rig rig = Rig.open(kind)) {
            new RandomComparison(folder, frame -> frame.toFlux(rig.gpu)).check(kind == BackendKind.GPU ? 20 : 500);
        }
    }
}
