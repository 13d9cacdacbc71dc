package dev.reactorgpu.jmh.job;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs scripts with the {@code python3} on the path. */
public final class Pyarrow {
    private Pyarrow() {}

    public static boolean isInstalled() {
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

    /** Returns the seconds that an action of {@code peer.py} took, without Python's start. */
    static double run(String action, Path input, Path output) {
        return Double.parseDouble(runScript(Pyarrow.class, "peer.py", List.of(action, input, output))
                .strip());
    }

    /** Runs a resource that lies beside the class, and returns its standard output. */
    public static String runScript(Class<?> owner, String name, List<Object> arguments) {
        List<String> command = new ArrayList<>(List.of("python3", "-"));
        arguments.forEach(argument -> command.add(argument.toString()));
        try (InputStream script = requireNonNull(owner.getResourceAsStream(name))) {
            // As an argument, a script would lose what is not ASCII under some locales.
            return Contenders.execute(command, script);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
