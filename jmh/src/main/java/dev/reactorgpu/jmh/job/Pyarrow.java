package dev.reactorgpu.jmh.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;

/** Runs {@code peer.py} with the {@code python3} on the path. */
final class Pyarrow {
    private Pyarrow() {}

    static boolean isInstalled() {
        try {
            return new ProcessBuilder("python3", "-c", "import pyarrow.dataset")
                            .redirectError(ProcessBuilder.Redirect.DISCARD)
                            .start()
                            .waitFor()
                    == 0;
        } catch (IOException | InterruptedException e) {
            return false;
        }
    }

    /** Returns the seconds that the action took, without Python's start. */
    static double run(String action, Path input, Path output) {
        try (InputStream script = requireNonNull(Pyarrow.class.getResourceAsStream("peer.py"))) {
            String source = new String(script.readAllBytes(), UTF_8);
            return Double.parseDouble(
                    Contenders.execute(List.of("python3", "-c", source, action, input.toString(), output.toString()))
                            .strip());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
