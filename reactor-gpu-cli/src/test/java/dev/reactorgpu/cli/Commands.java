package dev.reactorgpu.cli;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.testing.Rig;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Schema;

/** Runs the command line in this JVM, and makes and reads its datasets. */
final class Commands {
    private Commands() {}

    record Outcome(int exit, String out, String err) {}

    static Outcome run(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exit = Main.run(
                new PrintWriter(out),
                new PrintWriter(err),
                Arrays.stream(arguments).map(String::valueOf).toArray(String[]::new));
        return new Outcome(exit, out.toString(), err.toString());
    }

    static Path put(Path folder, Schema schema, List<List<Object>> rows) {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            ParquetSink.to(folder).write(rig.tables(schema, rows, 10)).block();
        }
        return folder;
    }

    static List<List<Object>> read(Path folder) {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            return rig.rows(ParquetSource.of(folder).read(rig.gpu));
        }
    }
}
