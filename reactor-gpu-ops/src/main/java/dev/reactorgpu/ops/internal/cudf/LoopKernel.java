package dev.reactorgpu.ops.internal.cudf;

import ai.rapids.cudf.DeviceMemoryBuffer;
import dev.reactorgpu.internal.cudf.Launches;
import dev.reactorgpu.internal.cudf.Program;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;

/**
 * A generated kernel that loops over the rows of a pipeline. Its {@code results} begin with whether a term has failed, a count whose meaning
 * is the kernel's own, and how many rows each filter has kept.
 */
abstract class LoopKernel {
    static final Program PRELUDE =
            new Program(LoopKernel.class, "values.cu", "hashing.cu", "pipeline.cu", "grouping.cu");
    static final int COUNT = 1;

    /** A launch takes 512 words of parameters. */
    private static final int MOST_PARAMETERS = 480;

    final PipelineCode code;
    private final int filters;

    LoopKernel(PipelineValues values) {
        code = new PipelineCode(values, PipelineCode.PARAMETERS);
        filters = values.filters();
    }

    /** The first word of the results that is the kernel's own. */
    final int commonResults() {
        return COUNT + 1 + filters;
    }

    /** The whole source, once all statements have been written. They can use the arguments, each of whose fields takes 8 bytes. */
    final String source(String arguments) {
        int fixed = code.parameters.fixedWords();
        return code.helpers()
                + "struct Arguments { u64* results; const i64* p; " + arguments
                + (fixed > MOST_PARAMETERS ? " const i64* words; };\n" : " i64 words[" + (fixed + 1) + "]; };\n")
                + "KERNEL __launch_bounds__(256) run(const __grid_constant__ Arguments q) {\n"
                + "const i64* p = q.p; u32 passed[" + (filters + 1) + "] = {}; int fault = 0;\n"
                + code.statements()
                + "if (fault) q.results[0] = 1;\n"
                + "#pragma unroll\nfor (int i = 0; i < " + filters + "; i++) add_block_sum(q.results + " + (COUNT + 1)
                + " + i, passed[i]);\n}\n";
    }

    abstract String source();

    /** Launches it once, with values for the arguments of {@link #source(String)}. */
    final void launch(int blocks, long results, long... arguments) {
        Program program = PRELUDE.withSource(source());
        int fixed = code.parameters.fixedWords();
        boolean uploads = code.parameters.hasTails() || fixed > MOST_PARAMETERS;
        long[] words = code.words();
        try (DeviceMemoryBuffer block = uploads ? Launches.upload(words) : null) {
            long p = Launches.address(block);
            LongStream last =
                    fixed > MOST_PARAMETERS ? LongStream.of(p) : LongStream.of(Arrays.copyOf(words, fixed + 1));
            program.launchBlocks(
                    "run",
                    blocks,
                    LongStream.concat(LongStream.concat(LongStream.of(results, p), LongStream.of(arguments)), last)
                            .toArray());
        }
    }

    static boolean isFaulted(long[] results) {
        return results[0] != 0;
    }

    final List<Long> passed(long[] results) {
        return Arrays.stream(results, COUNT + 1, commonResults()).boxed().toList();
    }
}
