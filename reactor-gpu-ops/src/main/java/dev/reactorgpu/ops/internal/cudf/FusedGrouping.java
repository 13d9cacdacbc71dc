package dev.reactorgpu.ops.internal.cudf;

import static java.util.Objects.requireNonNull;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.CudfBatch;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.kernel.FusedKernels;
import dev.reactorgpu.ops.internal.kernel.KeyRange;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Groups the rows of one pipeline. It first tries a table that stays in the GPU's cache. If that overflows, it counts the rows and measures
 * their keys, and then takes a table that is sure to do: addressed by the keys if those are dense integers, and otherwise hashed.
 */
final class FusedGrouping {
    private static final int SMALL_TABLE = 1 << 18;

    /** A table this many times smaller than the one that is sure to do is worth a try. */
    private static final int GROWTH = 16;

    /** A direct table may have so many slots for each row. */
    private static final int SPARSEST = 4;

    private static final int MOST_SLOTS = Integer.MAX_VALUE - 8;

    private final FusedKernels.Pipeline pipeline;
    private final PipelineValues values;
    private final List<Term> keys;
    private final int reductions;
    private final GroupRecord record;
    private final long mostSlots;

    /** What tells groups apart: no constant, and a dictionary's code for its value. */
    private final List<Term> distinguishing = new ArrayList<>();

    private final List<KeyRange> knownRanges = new ArrayList<>();

    FusedGrouping(
            FusedKernels.Pipeline pipeline, List<Symbol> keys, List<FusedKernels.Reduction> reductions, long room) {
        this.pipeline = pipeline;
        values = new PipelineValues(pipeline);
        this.keys = keys.stream().map(values::column).toList();
        this.reductions = reductions.size();
        record = new GroupRecord(reductions);
        mostSlots = Math.min(MOST_SLOTS, room / Long.BYTES / recordWords());
        for (Term key : this.keys) {
            if (values.valueOf(key) instanceof PipelineValues.Stored stored
                    && stored.rows() == RowStage.Rows.DICTIONARY
                    && stored.position() == 0) {
                distinguishing.add(stored.row());
                knownRanges.add(new KeyRange(0, stored.table().batch().rows()));
            } else if (!(key instanceof Term.Literal)) {
                distinguishing.add(key);
            }
        }
    }

    private int recordWords() {
        return 1 + record.stateWords();
    }

    FusedKernels.Outcome run() {
        int rows = pipeline.rows();
        long small = Math.min(SMALL_TABLE, mostSlots);
        GroupKernel.Slots direct = direct(knownRanges, Math.min(small, SPARSEST * (long) rows));
        if (direct != null || 2L * rows <= small) {
            return requireNonNull(attempt(direct != null ? direct : hashed(2L * rows, false), rows, 0, null));
        }
        FusedKernels.Outcome few = small < 2 ? null : attempt(hashed(small, true), rows, 0, null);
        return few != null ? few : measured();
    }

    private FusedKernels.Outcome measured() {
        boolean integers = distinguishing.stream().allMatch(key -> KeyRange.suits(key.type()));
        if (!integers && values.checks().isEmpty()) {
            return many(List.of(), pipeline.rows(), 0, List.of());
        }
        try (Owned scratch = new Owned()) {
            SelectKernel kernel = new SelectKernel(values, integers ? distinguishing : List.of());
            Selection selection = scratch.add(new Selection(pipeline.rows()));
            long[] results = kernel.run(pipeline.from(), selection);
            int rows = (int) results[LoopKernel.COUNT];
            if (LoopKernel.isFaulted(results) || rows == 0) {
                return LoopKernel.isFaulted(results)
                        ? new FusedKernels.Faulted()
                        : new FusedKernels.Done(null, kernel.passed(results));
            }
            List<KeyRange> ranges = IntStream.range(0, integers ? distinguishing.size() : 0)
                    .boxed()
                    .flatMap(key -> Stream.ofNullable(kernel.range(results, key, MOST_SLOTS)))
                    .toList();
            return many(
                    ranges,
                    rows,
                    rows == pipeline.rows() ? 0 : selection.list(pipeline.from(), rows, scratch),
                    kernel.passed(results));
        }
    }

    private FusedKernels.Outcome many(List<KeyRange> ranges, int rows, long numbers, List<Long> passed) {
        GroupKernel.Slots sure = direct(ranges, Math.min(mostSlots, SPARSEST * (long) rows));
        if (sure == null) {
            long slots = Math.min(2L * rows, mostSlots);
            for (long fewer = (long) GROWTH * SMALL_TABLE; GROWTH * fewer <= 2 * slots; fewer *= GROWTH) {
                FusedKernels.Outcome outcome = attempt(hashed(fewer, true), rows, numbers, passed);
                if (outcome != null) {
                    return outcome;
                }
            }
            if (slots <= rows + rows / 4L) {
                return new FusedKernels.TooMany(rows);
            }
            sure = hashed(slots, false);
        }
        return requireNonNull(attempt(sure, rows, numbers, passed));
    }

    private static GroupKernel.Slots hashed(long slots, boolean mayGiveUp) {
        return new GroupKernel.Slots((int) slots, null, mayGiveUp ? (int) slots / 2 : 0);
    }

    /** Null unless every key has a range, and they have no more combinations than this. */
    private GroupKernel.@Nullable Slots direct(List<KeyRange> ranges, long most) {
        double slots = ranges.stream().mapToDouble(range -> range.count() + 1.0).reduce(1, (a, b) -> a * b);
        return ranges.size() == distinguishing.size() && slots <= most
                ? new GroupKernel.Slots((int) slots, ranges, 0)
                : null;
    }

    /** Null if the table has overflowed. It takes what the filters passed, if the rows have been selected already. */
    private FusedKernels.@Nullable Outcome attempt(
            GroupKernel.Slots slots, int rows, long numbers, @Nullable List<Long> passed) {
        GroupKernel kernel = new GroupKernel(values, distinguishing, record, slots);
        int claimed = kernel.commonResults();
        long resultBytes = Sizes.roundUp(8L * (claimed + 1), 256);
        try (Owned scratch = new Owned()) {
            DeviceMemoryBuffer memory = scratch.add(Launches.zeros(resultBytes + 8L * recordWords() * slots.count()));
            long records = memory.getAddress() + resultBytes;
            kernel.launch(
                    pipeline.from(), rows, numbers, records, memory.getAddress(), memory.getAddress() + 8L * claimed);
            Selection taken = scratch.add(new Selection(slots.count()));
            taken.selectRecords(records, recordWords(), memory.getAddress() + 8L * LoopKernel.COUNT);
            long[] results = Launches.download(memory, 0, claimed + 1);
            if (LoopKernel.isFaulted(results)) {
                return new FusedKernels.Faulted();
            } else if (results[claimed] > slots.mostGroups()) {
                return null;
            }
            int groups = (int) results[LoopKernel.COUNT];
            return new FusedKernels.Done(
                    groups == 0 ? null : output(groups, records, taken.list(0, groups, scratch), scratch),
                    passed != null ? passed : kernel.passed(results));
        }
    }

    private Batch output(int groups, long records, long slots, Owned scratch) {
        PipelineOutput output = new PipelineOutput(
                values,
                groups,
                code -> {
                    code.line("const u64* state = (const u64*) " + code.parameter(records) + " + (i64) ((const int*) "
                            + code.parameter(slots) + ")[row] * " + recordWords() + " + 1;");
                    return "(u32) state[-1] - 1";
                },
                scratch);
        List<Function<PipelineCode, Term>> results = IntStream.range(0, reductions)
                .<Function<PipelineCode, Term>>mapToObj(i -> code -> record.result(code, i))
                .toList();
        return new CudfBatch(
                groups,
                output.columns(keys, results).stream()
                        .map(ColumnVector::incRefCount)
                        .toList());
    }
}
