package dev.reactorgpu.ops.internal.cudf;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.ops.SampleCalls;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.kernel.FusedKernels;
import dev.reactorgpu.ops.internal.kernel.JoinIndex;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.kernel.KeyRange;
import dev.reactorgpu.ops.internal.kernel.RowStage;
import dev.reactorgpu.testing.CudaCompiler;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles the kernels of pipelines with every kind of stage, key and reduction, which needs NVRTC but no GPU. */
class PipelineKernelsTest {
    private static final String PRELUDE =
            Program.source(Evaluation.class, "values.cu", "hashing.cu", "pipeline.cu", "grouping.cu");
    private static final TermBuilder T = new TermBuilder("a test");
    private static final List<Symbol> COMPARABLE =
            Lists.filter(SampleCalls.COLUMNS.symbols(), column -> column.type().isComparable());
    private static final Symbol FOUND = Symbol.scratch("found", ValueType.INT32);
    private static final Symbol FLAGS = Symbol.scratch("flags", ValueType.BOOL);

    private record NoData(int rows, long bytes) implements Batch {
        @Override
        public void close() {}
    }

    private static Kernels.Typed table(List<Symbol> columns) {
        return new Kernels.Typed(new NoData(100, 0), RowType.of(columns));
    }

    private static Symbol column(String name) {
        return Lists.filter(COMPARABLE, column -> column.label().equals(name)).get(0);
    }

    /** A join on these keys, with a condition and marks if it is outer. */
    private static List<RowStage<Kernels.Typed>> join(List<Symbol> keys, boolean bitmap, boolean outer, Symbol text) {
        List<Symbol> built =
                keys.stream().map(key -> Symbol.scratch("built", key.type())).toList();
        Kernels.Typed rows = table(Lists.concat(built, List.of(text, FLAGS)));
        JoinIndex<Kernels.Typed> index = new JoinIndex<>(
                rows,
                built,
                table(Kernels.INDEX.symbols()),
                bitmap ? table(JoinIndex.BITMAP.symbols()) : null,
                new JoinIndex.Layout(!bitmap && outer, outer ? 5 : 1, 0, bitmap ? new KeyRange(7, 1000) : null));
        return outer
                ? List.of(
                        new RowStage.Find<>(FOUND, keys, index, T.less(text, column("text")), List.of(text), FLAGS),
                        new RowStage.Fetch<>(FOUND, rows, List.of(text), RowStage.Rows.OPTIONAL))
                : List.of(
                        new RowStage.Find<>(FOUND, keys, index, null),
                        new RowStage.Filter<>(T.less(Literal.of(-1), FOUND)),
                        new RowStage.Fetch<>(FOUND, rows, List.of(text), RowStage.Rows.PRESENT));
    }

    private static List<String> sources(long constant) {
        List<Symbol> texts = Stream.generate(() -> Symbol.scratch("text", ValueType.STRING))
                .limit(3)
                .toList();
        Symbol sum = Symbol.scratch("sum", ValueType.INT64);
        List<RowStage<Kernels.Typed>> stages = new ArrayList<>();
        stages.add(new RowStage.Filter<>(T.and(
                T.less(column("long"), Literal.of(constant)),
                T.apply(
                        ComparisonFunctions.IN,
                        column("text"),
                        Literal.of("a".repeat((int) constant)),
                        Literal.of("b")))));
        stages.add(new RowStage.Project<>(Map.of(sum, T.add(column("long"), column("int")))));
        stages.addAll(join(List.of(sum), true, false, texts.get(0)));
        stages.addAll(join(List.of(column("date"), texts.get(0)), true, true, texts.get(1)));
        stages.addAll(join(COMPARABLE, false, true, texts.get(2)));
        PipelineValues values = new PipelineValues(new FusedKernels.Pipeline(table(COMPARABLE), 0, 100, stages));
        List<FusedKernels.Reduction> reductions =
                new ArrayList<>(List.of(new FusedKernels.Reduction(Reducer.COUNT, texts.get(1))));
        Stream.of("long", "narrow", "wide", "double")
                .forEach(name -> reductions.add(new FusedKernels.Reduction(Reducer.SUM, column(name))));
        Stream.of(Reducer.MIN, Reducer.MAX)
                .forEach(end -> reductions.add(new FusedKernels.Reduction(end, column("date"))));
        GroupRecord record = new GroupRecord(reductions);
        List<Term> integers = List.of(values.column(sum), values.column(column("bool")));
        List<Term> all =
                Lists.concat(COMPARABLE, texts).stream().map(values::column).toList();
        List<Function<PipelineCode, Term>> outputs = new ArrayList<>();
        all.forEach(term -> outputs.add(code -> term));
        IntStream.range(0, reductions.size()).forEach(i -> outputs.add(code -> record.result(code, i)));
        PipelineOutput output = new PipelineOutput(
                values,
                1,
                code -> {
                    code.line("const u64* state = (const u64*) p;");
                    return "row";
                },
                new Owned());
        GroupKernel.Slots slots = new GroupKernel.Slots(10, null, 5);
        return List.of(
                new SelectKernel(values, integers).source(),
                new GroupKernel(values, integers, record, slots).source(),
                new GroupKernel(values, all, record, slots).source(),
                new GroupKernel(values, List.of(), new GroupRecord(List.of()), slots).source(),
                output.write(outputs, new ArrayList<>()).storingKernel());
    }

    @Test
    void theyCompileForTheOldestGpu() {
        sources(3).parallelStream()
                .forEach(source -> CudaCompiler.assertCompiles(PRELUDE + source, CudaCompiler.OLDEST_ARCHITECTURE));
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("dev.reactorgpu.testing.CudaCompiler#laterArchitectures")
    void theyCompileForTheLaterGpus(int architecture) {
        sources(3).parallelStream().forEach(source -> CudaCompiler.assertCompiles(PRELUDE + source, architecture));
    }

    @Test
    void noConstantIsPartOfTheirSource() {
        assertThat(sources(3)).isEqualTo(sources(10_000));
    }
}
