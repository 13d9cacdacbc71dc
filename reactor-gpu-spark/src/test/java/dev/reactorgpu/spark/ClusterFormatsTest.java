package dev.reactorgpu.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.Compression;
import dev.reactorgpu.io.DataFormat;
import dev.reactorgpu.io.FileSink;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;

class ClusterFormatsTest {
    @TempDir
    Path folder;

    /** Each format is written, appended to, and read as the input of the next. */
    @OnBothBackends
    void tasksReadAndWriteEveryFormat(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind, "task-size=1k")) {
            FileSource source = Keyed.write(local.rig, folder.resolve("in"), 1000, 3);
            List<List<Object>> expected = new ArrayList<>(Keyed.rows(1000, 3));
            for (DataFormat format : List.of(DataFormat.CSV, DataFormat.JSONL, DataFormat.ARROW)) {
                String root = folder.resolve(format.name()).toString();
                FileSink<?> sink = format.sink(root).partitionBy("k").compression(Compression.ZSTD);
                local.cluster.write(source, tables -> tables, sink).block();
                assertThat(local.takeStages()).allMatch(stage -> stage.tasks() > 1);
                local.cluster
                        .write(Frame.scan(source), sink.mode(WriteMode.APPEND))
                        .block();
                expected.addAll(List.copyOf(expected));
                source = format.source(root);
            }
            Comparator<List<Object>> byNumber = Comparator.comparing(row -> (Long) row.get(0));
            assertThat(local.rows(Frame.scan(source)).stream().sorted(byNumber).toList())
                    .isEqualTo(expected.stream().sorted(byNumber).toList());
        }
    }

    @OnBothBackends
    void aMissingDatasetWithADeclaredSchemaHasNoRows(BackendKind kind) {
        try (LocalSpark local = new LocalSpark(kind)) {
            for (DataFormat format : DataFormat.values()) {
                FileSource source =
                        format.source(folder.resolve("missing").toString()).schema(Numbers.SCHEMA);
                assertThat(local.rows(Frame.scan(source))).as("%s", format).isEmpty();
            }
        }
    }
}
