package dev.reactorgpu.ops.internal.cudf;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.SampleCalls;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.FloatList;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.AggregateFunction;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.function.FunctionBuilder;
import dev.reactorgpu.ops.internal.function.PartitionFunctions;
import dev.reactorgpu.ops.internal.function.Primitive;
import dev.reactorgpu.ops.internal.function.ScalarFunction;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import dev.reactorgpu.testing.CudaCompiler;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Compiles the kernels of every registered function, which needs NVRTC but no GPU. */
class GeneratedKernelsTest {
    /** All that any generated kernel begins with, so that no function's helper has one of its names. */
    private static final String VALUES =
            Program.source(Evaluation.class, "values.cu", "hashing.cu", "pipeline.cu", "grouping.cu");

    /** The terms for each function. Keys, subqueries and the aggregates use some operations that no scalar function does. */
    private static List<List<Term>> kernels() {
        List<List<Term>> kernels = new ArrayList<>();
        for (ScalarFunction function : FunctionRegistry.scalars()) {
            kernels.add(SampleCalls.of(function).stream()
                    .map(arguments -> SampleCalls.resolve(function, arguments))
                    .toList());
        }
        for (AggregateFunction function : FunctionRegistry.aggregates()) {
            kernels.add(SampleAggregates.rowTerms(function));
        }
        kernels.add(SampleCalls.COLUMNS.symbols().stream()
                .filter(column -> column.type().isComparable())
                .map(new TermBuilder("a key")::key)
                .toList());
        kernels.add(List.of(new TermBuilder("a subquery")
                .call(
                        ConditionalFunctions.AT_MOST_ONE_ROW,
                        ValueType.BOOL,
                        new SymbolAllocator().hidden(ValueType.INT64))));
        kernels.add(partitionTerms());
        return kernels;
    }

    private static List<Term> partitionTerms() {
        TermBuilder t = new TermBuilder("a partition");
        Term width = Term.Literal.of(4);
        List<Term> terms = new ArrayList<>();
        for (Symbol column : SampleCalls.COLUMNS.symbols()) {
            if (column.type().is(ValueType.Kind.BINARY)) {
                terms.add(t.call(PartitionFunctions.HEX_PREFIX, ValueType.STRING, column, width));
            } else if (column.type().isExact()) {
                terms.add(t.call(PartitionFunctions.FLOOR_MULTIPLE, column.type(), column, width));
            } else {
                continue;
            }
            terms.add(t.call(PartitionFunctions.HASH_BUCKET, ValueType.INT32, column, width));
        }
        return terms;
    }

    private static void compileAll(int architecture) {
        List<Term> terms = kernels().stream()
                .flatMap(List::stream)
                .filter(term ->
                        term instanceof Term.Call && (term.type().isComparable() || KernelSource.isChoice(term)))
                .map(Term::withoutSources)
                .distinct()
                .toList();
        TermCode.parts(terms).stream()
                .map(part -> new KernelSource(part).storingKernel())
                .distinct()
                .toList()
                .parallelStream()
                .forEach(text -> CudaCompiler.assertCompiles(VALUES + text, architecture));
    }

    @Test
    void theSamplesReachEveryFunctionAndOperation() {
        assertThat(FunctionRegistry.scalars())
                .filteredOn(function -> SampleCalls.of(function).isEmpty())
                .extracting(function -> function.signature().name())
                .isEmpty();
        assertThat(kernels()).noneMatch(List::isEmpty);
        assertThat(kernels().stream()
                        .flatMap(List::stream)
                        .flatMap(term -> SampleCalls.operations(term).stream())
                        .distinct())
                .containsExactlyInAnyOrderElementsOf(FunctionRegistry.operations());
    }

    @Test
    void everyFunctionCompilesForTheOldestGpu() {
        compileAll(CudaCompiler.OLDEST_ARCHITECTURE);
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("dev.reactorgpu.testing.CudaCompiler#laterArchitectures")
    void everyFunctionCompilesForTheLaterGpus(int architecture) {
        compileAll(architecture);
    }

    @Test
    void aLiteralVectorIsNoPartOfTheSource() {
        ValueType vector = ValueType.listOf(ValueType.FLOAT32);
        Symbol column = new SymbolAllocator().hidden(vector);
        List<String> sources = Stream.of(new float[] {1, 2}, new float[4096])
                .map(values -> List.of(column, new Term.Literal(FloatList.copyOf(values), vector)))
                .map(arguments -> SampleCalls.resolve(FunctionRegistry.scalar("dot"), List.copyOf(arguments)))
                .map(call -> new KernelSource(List.of(call)).storingKernel())
                .toList();

        assertThat(sources.get(1)).isEqualTo(sources.get(0));
        CudaCompiler.assertCompiles(VALUES + sources.get(0), CudaCompiler.OLDEST_ARCHITECTURE);
    }

    @Test
    void aFaultInAFunctionThatDeclaresNoneIsRefused() {
        Primitive careless = FunctionBuilder.internal("careless")
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> a[0])
                .onDevice(CudaForm.statements(call -> "if (v#0) #OVERFLOW"));
        Term call = new TermBuilder("a test")
                .call(careless, ValueType.BOOL, SampleCalls.COLUMNS.symbols().get(0));

        assertThatThrownBy(() -> new KernelSource(List.of(call)))
                .hasMessageContaining("careless(bool) raises OVERFLOW");
    }
}
