package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.Cuda;
import ai.rapids.cudf.Table;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.host.TableBuilder;
import dev.reactorgpu.testing.Rig;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

class HugeFileTest {
    private static final int ROWS = 100_000;
    private static final int WIDTH = 384;
    private static final int BATCHES = 57;

    @Test
    void aFileWithMoreListElementsThanCudfHoldsBecomesFilesThatItReadsWhole(@TempDir Path folder) {
        Rig.assumeGpu();
        assumeTrue(
                folder.toFile().getUsableSpace() > 24L << 30 && Cuda.memGetInfo().free > 40L << 30,
                "There is too little room");
        try (Rig rig = Rig.open(
                        BackendKind.GPU,
                        builder -> builder.deviceMemory(36L << 30).streams(16));
                GpuTable batch = vectors(rig)) {
            ParquetSink unlimited =
                    ParquetSink.to(folder.resolve("in")).maxFileSize(1L << 40).maxFileValues(Long.MAX_VALUE);
            assertThat(unlimited
                            .write(Flux.range(0, BATCHES).map(i -> batch.share()))
                            .block()
                            .files())
                    .hasSize(1);
            assertThat((long) BATCHES * ROWS * WIDTH).isGreaterThan(1L << 31);

            WriteResult copy = ParquetSink.to(folder.resolve("out"))
                    .maxFileSize(1L << 40)
                    .write(ParquetSource.of(folder.resolve("in")).read(rig.gpu))
                    .block();
            assertThat(copy.files()).hasSize(2);
            assertThat(copy.rowCount()).isEqualTo((long) BATCHES * ROWS);
            assertThat(rig.gpu.stats().hostDecodedRowGroups()).isZero();
            for (WrittenFile file : copy.files()) {
                try (Table whole = Table.readParquet(new File(file.path()));
                        ColumnView elements = whole.getColumn(0).getChildColumnView(0)) {
                    assertThat(elements.getRowCount()).isEqualTo(file.rowCount() * WIDTH);
                }
            }
        }
    }

    private static GpuTable vectors(Rig rig) {
        SplittableRandom random = new SplittableRandom(1);
        try (TableBuilder table = new TableBuilder(List.of(listOf("v", FLOAT32)), rig.allocator)) {
            for (int row = 0; row < ROWS; row++) {
                for (int i = 0; i < WIDTH; i++) {
                    table.column(0).child(0).appendLong(Float.floatToIntBits(random.nextFloat()));
                }
                table.column(0).endRow();
            }
            return Internals.publish(
                    Internals.engine(rig.gpu).adopt(table.build(ROWS), schema(listOf("v", FLOAT32)), "the test"));
        }
    }
}
