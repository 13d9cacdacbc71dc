package dev.reactorgpu.examples.sales;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.testing.Jvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/** A JVM that writes its output to a file. Closing it is {@code kill -9}. */
final class ChildProcess implements AutoCloseable {
    private static final long PATIENCE_SECONDS = 120;

    private final Process process;
    private final Path log;

    ChildProcess(Path log, Class<?> main, String... arguments) throws IOException {
        this.log = log;
        ProcessBuilder jvm = Jvm.command(main, arguments);
        jvm.command()
                .addAll(1, List.of("-Xmx512m", "-XX:+UseSerialGC", "-Dlogback.configurationFile=logback-child.xml"));
        process = jvm.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    }

    /** For the child's main method, so that it does not outlive a test that is killed. */
    static void haltWithParent() {
        Thread watcher = new Thread(() -> {
            ProcessHandle.current().parent().ifPresent(parent -> parent.onExit().join());
            Runtime.getRuntime().halt(1);
        });
        watcher.setDaemon(true);
        watcher.start();
    }

    String output() {
        try {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Fails with the output if the process ends first. */
    void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!condition.call()) {
            assertThat(process.isAlive() && deadline - System.nanoTime() > 0)
                    .as(() -> "waiting until " + what + ":\n" + output())
                    .isTrue();
            Thread.sleep(50);
        }
    }

    /** Sends SIGTERM, and waits for the end. */
    void terminate() throws InterruptedException {
        process.destroy();
        assertThat(process.waitFor(PATIENCE_SECONDS, TimeUnit.SECONDS))
                .as(this::output)
                .isTrue();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
