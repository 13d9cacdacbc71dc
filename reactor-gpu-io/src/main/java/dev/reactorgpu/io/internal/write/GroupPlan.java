package dev.reactorgpu.io.internal.write;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The rows of a flush that become one row group.
 *
 * @param bytes their size in memory, by the average row of their shards
 */
record GroupPlan(Partition partition, List<Rows> parts, int rows, long bytes) {
    static final long LARGEST_BYTES = 128 * Sizes.MIB;
    private static final int MOST_ROWS = 1 << 24;

    /** Rows of the flush's {@code shard}th shard. */
    record Rows(int shard, int from, int to) {}

    /**
     * Cuts each partition's rows evenly. A row group stays under a quarter of a file, so that files fill well, and ends where
     * a file has its most rows.
     *
     * @param rowsPlanned each partition's rows so far, which this adds to
     */
    static List<GroupPlan> cut(List<Shard> shards, WriteSpec spec, Map<Partition, Long> rowsPlanned) {
        long mostBytes = Sizes.clamp((long) (spec.maxFileBytes() * 0.24), 1, LARGEST_BYTES);
        List<GroupPlan> groups = new ArrayList<>();
        for (GroupPlan whole : byPartition(shards)) {
            long pieces = Math.max(1, (whole.bytes + mostBytes - 1) / mostBytes);
            long mostRows = Math.min(MOST_ROWS, (whole.rows + pieces - 1) / pieces);
            long planned = rowsPlanned.merge(whole.partition, (long) whole.rows, Long::sum) - whole.rows;
            for (int from = 0, count; from < whole.rows; from += count) {
                long leftInFile = spec.maxFileRows() - (planned + from) % spec.maxFileRows();
                count = (int) Math.min(Math.min(mostRows, leftInFile), whole.rows - from);
                groups.add(whole.slice(from, from + count));
            }
        }
        return groups;
    }

    private static List<GroupPlan> byPartition(List<Shard> shards) {
        Map<Partition, List<Rows>> parts = new LinkedHashMap<>();
        for (int index = 0; index < shards.size(); index++) {
            Shard shard = shards.get(index);
            for (int i = 0; i < shard.partitions().size(); i++) {
                parts.computeIfAbsent(shard.partitions().get(i), partition -> new ArrayList<>())
                        .add(new Rows(index, shard.bounds()[i], shard.bounds()[i + 1]));
            }
        }
        List<GroupPlan> plans = new ArrayList<>();
        parts.forEach((partition, list) -> {
            int rows = 0;
            double bytes = 0;
            for (Rows part : list) {
                TableHandle table = shards.get(part.shard).table();
                rows = Math.addExact(rows, part.to - part.from);
                bytes += (double) table.bytes() * (part.to - part.from) / table.rows();
            }
            plans.add(new GroupPlan(partition, list, rows, (long) bytes));
        });
        return plans;
    }

    GroupPlan slice(int from, int to) {
        List<Rows> kept = new ArrayList<>();
        int start = 0;
        for (Rows part : parts) {
            int first = Math.max(part.from, part.from + from - start);
            int end = (int) Math.min(part.to, (long) part.from + to - start);
            if (first < end) {
                kept.add(new Rows(part.shard, first, end));
            }
            start += part.to - part.from;
        }
        return new GroupPlan(partition, kept, to - from, (long) ((double) bytes * (to - from) / rows));
    }
}
