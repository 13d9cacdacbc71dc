package dev.reactorgpu.spark.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SizingTest {
    private final Sizing sizing = new Sizing(4, 1024 * 1024, null, 1 << 30);

    @Test
    void tasksComeInWholeWavesUnlessTheyWouldBeTiny() {
        assertThat(LongStream.of(0, 1024, 3 * 1024, 4 << 20, (4 << 20) + 1).mapToObj(sizing::tasksFor))
                .containsExactly(1, 1, 3, 4, 8);
    }

    @Test
    void aHotBucketGetsATaskOfItsOwnAndNoTaskIsEmpty() {
        assertThat(sizing.bounds(new long[] {0, 5000, 5000, 0, 30_000, 5000, 5000, 0}))
                .containsExactly(0, 4, 5, 8);
        assertThat(sizing.bounds(new long[8])).containsExactly(0, 8);
    }
}
