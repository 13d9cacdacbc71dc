package dev.reactorgpu.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Starts a class of the tests in a JVM of its own. */
public final class Jvm {
    private Jvm() {}

    /** JVM options go in at position 1 of the command. */
    public static ProcessBuilder command(Class<?> main, String... arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/java.nio=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName()));
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command);
    }

    /** Runs the process to its end, and shows its output if it fails. */
    public static void assertSucceeds(ProcessBuilder jvm) throws IOException, InterruptedException {
        assertSucceeds(jvm, Duration.ofSeconds(280));
    }

    public static void assertSucceeds(ProcessBuilder jvm, Duration patience) throws IOException, InterruptedException {
        Path log = Files.createTempFile("jvm", ".log");
        Process process =
                jvm.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        try {
            boolean ended = process.waitFor(patience.toSeconds(), TimeUnit.SECONDS);
            assertThat(ended && process.exitValue() == 0)
                    .as(new String(Files.readAllBytes(log), UTF_8))
                    .isTrue();
        } finally {
            process.destroyForcibly();
            Files.delete(log);
        }
    }
}
