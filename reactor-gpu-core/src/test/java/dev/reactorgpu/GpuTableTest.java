package dev.reactorgpu;

import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

class GpuTableTest {
    @OnBothBackends
    void aSharedHandleOutlivesTheFirstAndAClosedOneThrows(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            GpuTable first = Numbers.tables(rig, 1, 3).blockLast();
            GpuTable second = first.share();
            first.close();
            first.close();
            assertThatThrownBy(() -> first.toArrow(rig.allocator)).hasMessageContaining("from numbers is closed");
            assertThatThrownBy(first::share).isInstanceOf(IllegalStateException.class);
            assertThat(rig.rows(second)).containsExactly(row(0L), row(1L), row(2L));
        }
    }

    @OnBothBackends
    void aTableAndAStreamOutliveTheirContext(BackendKind kind) {
        Rig rig = Rig.open(kind);
        GpuTable table = Numbers.tables(rig, 1, 2).blockLast();
        GpuStream stream = rig.gpu.borrowStream();
        rig.gpu.close();
        assertThatThrownBy(() -> Numbers.table(rig, 0, 1)).hasMessage("The GpuContext is closed.");
        assertThat(stream.run(() -> rig.rows(table)).block()).containsExactly(row(0L), row(1L));
        stream.close();
        assertThatThrownBy(stream.run(() -> 1)::block).hasMessageContaining("closed");
        Rig.await("the context is freed", () -> Internals.engine(rig.gpu).isFreed());
    }

    @OnBothBackends
    void pipelinesKeepOneStreamWhileTheOthersAreBorrowed(BackendKind kind) {
        try (Rig rig = Rig.open(kind, builder -> builder.streams(2));
                GpuStream stream = rig.gpu.borrowStream()) {
            Thread own = stream.run(Thread::currentThread).block();
            assertThatThrownBy(rig.gpu::borrowStream).hasMessageContaining("stays for pipelines");
            Set<Thread> used = ConcurrentHashMap.newKeySet();
            ArrowFunction noting = (input, step) -> {
                used.add(Thread.currentThread());
                return input;
            };
            assertThat(Numbers.read(rig, Numbers.tables(rig, 9, 1).transform(GpuFlux.map(() -> noting))))
                    .isEqualTo(Numbers.upTo(9));
            assertThat(used).hasSize(1).doesNotContain(own);
            assertThat(stream.run(Thread::currentThread).block()).isSameAs(own);
        }
    }

    @OnBothBackends
    void anUnreachableTableIsFreedAndReported(BackendKind kind) {
        Rig rig = Rig.open(kind);
        assertThat(Numbers.tables(rig, 1, 10).map(GpuTable::rowCount).blockLast())
                .isEqualTo(10);
        Rig.await("the table is collected", () -> {
            System.gc();
            return Internals.engine(rig.gpu).isIdle();
        });
        assertThat(rig.gpu.stats().leakedHandles()).isOne();
        assertThatThrownBy(rig::close).hasMessageContaining("leaked handles");
    }

    @Test
    void largeAndFixedSizeListsBecomePlainOnes() {
        try (Rig rig = Rig.open(BackendKind.CPU);
                FixedSizeListVector lists = FixedSizeListVector.empty("v", 2, rig.allocator);
                LargeVarCharVector text = new LargeVarCharVector("s", rig.allocator)) {
            IntVector elements =
                    lists.<IntVector>addOrGetVector(FieldType.nullable(INT32)).getVector();
            lists.allocateNew();
            IntStream.range(0, 4).forEach(i -> elements.setSafe(i, i));
            lists.setNotNull(1);
            lists.setValueCount(2);
            text.setSafe(0, "é".getBytes(UTF_8));
            text.setValueCount(2);
            GpuTable table = rig.gpu.fromArrow(VectorSchemaRoot.of(lists, text));
            assertThat(table.schema()).isEqualTo(schema(listOf("v", INT32), field("s", STRING)));
            assertThat(rig.rows(table)).containsExactly(row(null, "é"), row(List.of(2L, 3L), null));
        }
    }

    @Test
    void aTypeThatCannotBeCarriedIsRefusedByName() {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Schema schema = schema(field("gap", new ArrowType.Interval(IntervalUnit.DAY_TIME)));
            assertThatThrownBy(() -> rig.table(schema, List.of())).hasMessageContaining("\"gap\"");
        }
    }

    @Test
    void askingForAMissingGpuFailsAndAutoSaysWhy() {
        assumeTrue(!Files.exists(Path.of("/dev/nvidiactl")), "There is a GPU");
        assertThatThrownBy(GpuContext.builder().backend(BackendKind.GPU)::build)
                .hasMessageStartingWith("The GPU backend was asked for, but");
        try (GpuContext gpu = GpuContext.create()) {
            assertThat(gpu.backend()).isEqualTo(BackendKind.CPU);
            assertThat(gpu.backendReason()).isNotBlank();
        }
        assertThat(System.getProperty("ai.rapids.cudf.lib-native-dir", "")).doesNotContain("reactor-gpu/cudf-");
    }
}
