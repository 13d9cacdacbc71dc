package dev.reactorgpu.ops.internal.cudf;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.kernel.KeyRange;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Adds the rows that pass a pipeline to a table of groups. */
final class GroupKernel extends LoopKernel {
    /** It leaves room for several blocks, and their cache, on each multiprocessor. */
    private static final int SHARED_BYTES = 25 << 10;

    private static final int MOST_ENTRIES = 1024;

    /** How many groups a block expects if their number is not known. */
    private static final int USUAL_GROUPS = 64;

    private static final int MOST_BLOCKS = 1024;
    private static final int LEAST_ROWS_IN_BLOCK = 2048;

    /**
     * Groups come out in the order of their hashes. If the next table had the same seed, the first rows of such an input would all want the same
     * few slots of it. So each table has its own.
     */
    private static final AtomicLong SEEDS = new AtomicLong();

    private static final long SEED_STEP = 0xD6E8FEB86659FD93L;

    private final Slots slots;
    private final int entries;

    /**
     * How a table is addressed.
     *
     * @param ranges if set, one for each key, and the keys are the digits of a slot. A null comes after its key's range
     * @param mostGroups if it is not 0, the kernel gives up on more
     */
    record Slots(int count, @Nullable List<KeyRange> ranges, int mostGroups) {
        boolean isDirect() {
            return ranges != null;
        }
    }

    GroupKernel(PipelineValues values, List<Term> keys, GroupRecord record, Slots slots) {
        super(values);
        this.slots = slots;
        entries = Math.min(MOST_ENTRIES, Integer.highestOneBit(SHARED_BYTES / (Long.BYTES * record.stateWords())));
        code.line("using Groups = BlockGroups<" + record.stateWords() + ", " + entries + ">;");
        code.line("__shared__ Groups::Shared shared; Groups groups(q.table, shared);");
        code.line("auto merge = " + record.merge() + ";");
        code.line("auto group_row = [&](i64 row) -> bool");
        code.inBlock(false, () -> {
            code.bind(PipelineValues.ROW, "row");
            code.checks();
            findSlot(keys);
            record.ofRow(code, values);
            code.line("groups.add(slot, row, state, merge); return true;");
        });
        code.line("""
                ;
                for (i64 i = blockIdx.x * 256 + threadIdx.x; i < q.rows && !groups.gave_up; i += gridDim.x * 256) {
                    group_row(q.numbers ? q.numbers[i] : q.from + i);
                }
                groups.flush(merge);""");
    }

    /** Both ways are in one kernel, so that a change in the data costs no compilation. */
    private void findSlot(List<Term> keys) {
        int[] own = keys.stream().mapToInt(code::number).toArray();
        code.line("int slot = 0;");
        if (keys.stream().allMatch(key -> KeyRange.suits(key.type()))) {
            code.line("if (q.table.direct) {");
            for (int i = 0; i < own.length; i++) {
                KeyRange range = slots.ranges == null ? new KeyRange(0, 0) : slots.ranges.get(i);
                String count = "(int) " + code.parameter(range.count());
                code.line("slot = slot * (" + count + " + 1) + (n" + own[i] + " ? " + count + " : (int) (v" + own[i]
                        + " - " + code.parameter(range.least()) + "));");
            }
            code.line("} else");
        }
        code.inBlock(true, () -> {
            code.line("slot = groups.find(" + code.hash(keys, code.parameter(SEEDS.addAndGet(SEED_STEP)))
                    + ", row, [&](i64 other) -> bool");
            code.inBlock(false, () -> {
                code.bind(PipelineValues.ROW, "other");
                code.line("return " + code.sameKeys(keys, own) + ";");
            });
            code.line("); if (slot < 0) return false;");
        });
    }

    @Override
    String source() {
        return source("i64 from; i64 rows; const int* numbers; GroupTable table;");
    }

    /**
     * Takes so many rows: those whose int32 numbers lie at an address, or if that is 0, those from {@code from} on.
     *
     * @param claimed a zero in which it counts the groups, if it may give up
     */
    void launch(int from, int rows, long numbers, long records, long results, long claimed) {
        int groups = slots.isDirect() ? slots.count : slots.mostGroups > 0 ? USUAL_GROUPS : entries;
        int copies = (int) Sizes.clamp(Integer.highestOneBit(entries / groups), 1, 32);
        launch(Math.min(MOST_BLOCKS, (rows - 1) / LEAST_ROWS_IN_BLOCK + 1), results, new long[] {
            from, rows, numbers, records, slots.count, slots.isDirect() ? 1 : 0, slots.mostGroups, claimed, copies
        });
    }
}
