package dev.reactorgpu.jmh.micro;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.TableFunction;
import java.util.concurrent.TimeUnit;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import reactor.core.publisher.Flux;

/** The time for each batch in a chain of maps that do nothing, on the backend that the machine has. */
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgsAppend = "--add-opens=java.base/java.nio=ALL-UNNAMED")
public class OperatorBenchmark {
    private static final int BATCHES = 1000;
    private static final TableFunction NOTHING = (input, step) -> input;

    @Param({"0", "1", "4"})
    public int operators;

    private final GpuContext gpu = GpuContext.create();
    private final GpuTable table = oneRow(gpu);

    private static GpuTable oneRow(GpuContext gpu) {
        try (BufferAllocator allocator = new RootAllocator();
                IntVector numbers = new IntVector("n", allocator)) {
            numbers.setSafe(0, 1);
            numbers.setValueCount(1);
            return gpu.fromArrow(VectorSchemaRoot.of(numbers));
        }
    }

    @Benchmark
    @OperationsPerInvocation(BATCHES)
    public @Nullable Long batch() {
        Flux<GpuTable> tables = Flux.range(0, BATCHES).map(i -> table.share());
        for (int i = 0; i < operators; i++) {
            tables = tables.transform(GpuFlux.map(() -> NOTHING));
        }
        return tables.as(GpuFlux.use(flux -> flux.doOnNext(GpuTable::close).count()))
                .blockLast();
    }

    @TearDown
    public void close() {
        table.close();
        gpu.close();
    }
}
