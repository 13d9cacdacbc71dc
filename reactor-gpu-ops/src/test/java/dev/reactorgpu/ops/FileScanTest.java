package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.ops.internal.source.ScanHints;
import dev.reactorgpu.ops.internal.source.ScanRequest;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import dev.reactorgpu.ops.internal.source.file.FileTableSource;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** A plan over files that are read from front to back. */
class FileScanTest {
    @TempDir
    Path folder;

    /** Four folders with three rows each, of which the last has a value that does not fit. */
    private CsvSource files() throws IOException {
        for (int k = 0; k < 4; k++) {
            Path file = Files.createDirectories(folder.resolve("k=" + k)).resolve("a.csv");
            Files.writeString(file, "n,m\n%1$d0,1\n%1$d1,2\n%1$d2,%2$s\n".formatted(k + 1, k == 3 ? "x" : "3"));
        }
        return CsvSource.of(folder).columnType("m", INT64);
    }

    @OnBothBackends
    void onlyTheNeededColumnsAndFoldersAreParsed(BackendKind kind) throws IOException {
        Frame frame = Frame.scan(files());
        try (Rig rig = Rig.open(kind)) {
            assertThat(rig.rows(frame.filter(col("k").eq(1).and(col("m").gt(1))).toFlux(rig.gpu)))
                    .containsExactly(row(21L, 2L, 1L), row(22L, 3L, 1L));
            assertThat(rig.gpu.stats().rowsRead()).isEqualTo(3);
            assertThat(rig.rows(frame.filter(col("k").gt(7)).toFlux(rig.gpu))).isEmpty();
            assertThat(rig.rows(frame.aggregate(Aggregate.count().as("rows")).toFlux(rig.gpu)))
                    .containsExactly(row(12L));
            assertThat(rig.rows(frame.filter(col("n").eq(42)).select("k").toFlux(rig.gpu)))
                    .containsExactly(row(3L));
            assertThatThrownBy(() -> rig.rows(frame.toFlux(rig.gpu)))
                    .hasMessageContaining("k=3/a.csv, line 4, column \"m\"");
        }
    }

    @Test
    void splitsHaveWholeFilesInOrder() throws IOException {
        TableSnapshot all = FileTableSource.of(files())
                .open(new TableSource.Options(new Scope(), false, false, false))
                .block();
        ScanRequest request = new ScanRequest(List.of("k"), false, List.of(), ScanHints.NONE);
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (int count : new int[] {1, 2, 9}) {
                List<TableSnapshot> splits = all.split(request, bytes -> count);
                assertThat(splits).hasSize(Math.min(count, 4));
                assertThat(rig.rows(Flux.fromIterable(splits)
                                .concatMap(split -> Internals.publish(split.read(Internals.engine(rig.gpu), request)))))
                        .isEqualTo(LongStream.range(0, 12)
                                .mapToObj(i -> row(i / 3))
                                .toList());
            }
        }
    }
}
