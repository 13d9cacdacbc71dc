package dev.reactorgpu.internal.batching;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class RecordSizesTest {
    @Test
    void aChangeAfterManyEqualSizesIsSeenWithinSixteenRecords() {
        RecordSizes<Integer> sizes = new RecordSizes<>(Integer::longValue);

        assertThat(IntStream.range(0, 5001).mapToLong(i -> sizes.of(8))).containsOnly(8L);
        long[] changed = IntStream.range(100, 200).mapToLong(sizes::of).toArray();

        assertThat(changed).endsWith(LongStream.range(115, 200).toArray());
    }
}
