package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;

@Tag("long")
@Timeout(120)
class CacheSpillTest {
    private static final int TABLES = 256;
    private static final int ROWS_IN_TABLE = 4096;
    private static final long ROWS = (long) TABLES * ROWS_IN_TABLE;
    /** Spreads the values, so that no narrower type holds them. */
    private static final long STEP = 2_000_003;

    @OnBothBackends
    void scansOfACacheThatOverflowsAllMemoryWriteItToDiskOnlyOnce(BackendKind kind) {
        try (Rig rig = Rig.open(
                        kind, settings -> settings.deviceMemory(4 * Sizes.MIB).hostMemory(3 * Sizes.MIB));
                FrameCache cache = Frame.from(Numbers.tables(rig, TABLES, ROWS_IN_TABLE), Numbers.SCHEMA)
                        .select(col("n").times(STEP).as("wide"))
                        .cache(rig.gpu, "wide")) {
            cache.refresh().block();
            long loaded = rig.gpu.stats().spilledToDiskBytes();
            Frame total = cache.frame().aggregate(sum("wide").as("total"));
            for (int scan = 0; scan < 6; scan++) {
                assertThat(rig.rows(total.toFlux(rig.gpu))).containsExactly(List.of(ROWS * (ROWS - 1) / 2 * STEP));
            }
            assertThat(loaded).isPositive();
            assertThat(rig.gpu.stats().spilledToDiskBytes() - loaded).isLessThan(ROWS * Long.BYTES);
        }
    }
}
