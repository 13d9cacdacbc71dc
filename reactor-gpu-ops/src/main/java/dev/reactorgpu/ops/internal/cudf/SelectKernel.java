package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.kernel.KeyRange;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the rows that pass a pipeline, and the ranges of some integers in them. Its count is that of those rows. */
final class SelectKernel extends LoopKernel {
    private final int measured;

    SelectKernel(PipelineValues values, List<Term> integers) {
        super(values);
        measured = integers.size();
        code.line("u64 ranges[" + (2 * measured + 1) + "] = {};");
        code.line("select_rows(q.selection, q.results + " + COUNT + ", [&](i64 row) -> bool");
        code.inBlock(false, () -> {
            code.bind(PipelineValues.ROW, "q.from + row");
            code.checks();
            for (int i = 0; i < measured; i++) {
                int n = code.number(integers.get(i));
                code.line("if (!n" + n + ") extend_range(ranges + " + 2 * i + ", v" + n + ");");
            }
            code.line("return true;");
        });
        code.line(");");
        for (int i = 0; i < measured; i++) {
            code.line("merge_ranges(q.results + " + (commonResults() + 2 * i) + ", ranges + " + 2 * i + ");");
        }
    }

    @Override
    String source() {
        return source("i64 from; Selection selection;");
    }

    /** Fills the selection, and gives the results. */
    long[] run(int from, Selection selection) {
        int words = commonResults() + 2 * measured;
        try (DeviceMemoryBuffer results = Launches.zeros(8L * words)) {
            launch(selection.blocks(), results.getAddress(), selection.after(from));
            return Launches.download(results, 0, words);
        }
    }

    /** As {@link KeyRange#between}, for one of the integers. */
    @Nullable
    KeyRange range(long[] results, int integer, long most) {
        return KeyBitmap.measured(results, commonResults() + 2 * integer, most);
    }
}
