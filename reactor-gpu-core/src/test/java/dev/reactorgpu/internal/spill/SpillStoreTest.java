package dev.reactorgpu.internal.spill;

import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.internal.util.Counters;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SpillStoreTest {
    private static final int ROWS = 128;
    private static final long TABLE_BYTES = 8 * ROWS;

    @TempDir
    Path folder;

    private static HostTable filledWith(long value, BufferAllocator allocator) {
        try (TableBuilder table = new TableBuilder(List.of(field("n", INT64)), allocator)) {
            for (int row = 0; row < ROWS; row++) {
                table.column(0).appendLong(value);
            }
            return table.build(ROWS);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void tablesFillTheirOwnHalfThenTheOtherAndThenTheDisk(boolean fromDevice) {
        try (BufferAllocator ordinary = new RootAllocator();
                BufferAllocator transfer = new RootAllocator();
                Owned owned = new Owned()) {
            SpillStore store =
                    new SpillStore(ordinary, transfer::buffer, 4 * TABLE_BYTES, folder, Long.MAX_VALUE, new Counters());
            BufferAllocator other = fromDevice ? ordinary : transfer;
            List<Spilled> stored = new ArrayList<>();
            for (int i = 0; i < 5; i++) {
                try (HostTable table = filledWith(i, ordinary)) {
                    stored.add(owned.add(
                            fromDevice ? store.storeCopy(table::copy) : store.store(table.copy(ordinary::buffer))));
                }
                assertThat(other.getAllocatedMemory())
                        .as("after table " + i)
                        .isEqualTo(Sizes.clamp(i - 1, 0, 2) * TABLE_BYTES);
                assertThat(store.diskBytes() > 0).as("disk after table " + i).isEqualTo(i == 4);
            }
            assertThat(stored)
                    .map(spilled -> spilled.read(table -> table.column(0).getLong(ROWS - 1)))
                    .containsExactly(0L, 1L, 2L, 3L, 4L);
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {0, Long.MAX_VALUE})
    void aTableOfManyRangesComesBackWhole(long hostLimit) {
        int rows = 5_000_003;
        try (BufferAllocator allocator = new RootAllocator();
                TableBuilder builder = new TableBuilder(List.of(field("a", INT64), field("b", INT64)), allocator)) {
            for (int row = 0; row < rows; row++) {
                builder.column(0).appendLong(row);
                builder.column(1).appendLong(-row);
            }
            SpillStore store =
                    new SpillStore(allocator, allocator::buffer, hostLimit, folder, Long.MAX_VALUE, new Counters());
            try (Spilled stored = store.store(builder.build(rows));
                    HostTable back = stored.copy(allocator::buffer)) {
                assertThat(store.diskBytes() > 0).isEqualTo(hostLimit == 0);
                assertThat(IntStream.range(0, rows)
                                .filter(row -> back.column(0).getLong(row) != row
                                        || back.column(1).getLong(row) != -row))
                        .isEmpty();
            }
        }
    }
}
