package dev.reactorgpu.cli;

import static dev.reactorgpu.cli.Commands.read;
import static dev.reactorgpu.cli.Commands.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactCommandTest {
    @TempDir
    Path folder;

    @OnBothBackends
    void itMergesOnceAndALaterRunDeletesTheReplacedFiles(BackendKind kind) {
        try (Rig rig = Rig.open(kind)) {
            ParquetSink.to(folder)
                    .maxFileRows(2)
                    .write(Numbers.tables(rig, 1, 6))
                    .block();
        }
        List<List<Object>> before = read(folder);
        Path copies = folder.resolve("_reactor-gpu-log/replaced");
        assertThat(run("compact", folder, "--backend", kind).out()).startsWith("Merged 3 files into 1 (6 rows");
        assertThat(run("compact", folder, "--backend", kind, "--keep-replaced", "10m")
                        .out())
                .startsWith("There are no small files");
        assertThat(copies).isNotEmptyDirectory();
        assertThat(run("compact", folder, "--backend", kind, "--keep-replaced", "0")
                        .exit())
                .isZero();
        assertThat(copies).doesNotExist();
        assertThat(read(folder)).isEqualTo(before);
    }

    @Test
    void aMissingDatasetAndABadTimeAreRefused() {
        Path missing = folder.resolve("missing");
        assertThat(run("compact", missing, "--backend", "cpu").err()).contains("no data files at " + missing);
        assertThat(missing).doesNotExist();
        assertThat(run("compact", folder, "--keep-replaced", "soon").err()).contains("'soon' is not a time");
    }
}
