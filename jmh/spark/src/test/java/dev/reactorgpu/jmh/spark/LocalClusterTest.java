package dev.reactorgpu.jmh.spark;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a driver and its executors as real processes, on loopback. */
@Tag("long")
class LocalClusterTest {
    @TempDir
    Path folder;

    private String run(Class<?> main, String... arguments) throws IOException, InterruptedException {
        return run("", main, arguments);
    }

    private String run(String javaOptions, Class<?> main, String... arguments)
            throws IOException, InterruptedException {
        Path log = folder.resolve("log");
        int status = Launcher.run(main, List.of(arguments), builder -> {
            // Executors inherit the environment, but not this JVM's options.
            builder.environment()
                    .merge(
                            "JAVA_TOOL_OPTIONS",
                            "-XX:TieredStopAtLevel=1 " + javaOptions,
                            (old, added) -> old + " " + added);
            builder.redirectErrorStream(true).redirectOutput(log.toFile());
        });
        assertThat(status).as(Files.readString(log)).isZero();
        return Files.readString(log);
    }

    @OnBothBackends
    @org.junit.jupiter.api.Timeout(900)
    void jobsAndQueriesAreRightAndSurviveLostAttempts(BackendKind kind) throws IOException, InterruptedException {
        if (kind == BackendKind.GPU) {
            Rig.assumeGpu();
        }
        assertThat(run(Scenarios.class, kind.name(), folder.toString()))
                .contains(
                        "passed clustering",
                        "passed deduplication",
                        "passed queries",
                        "passed duplicate",
                        "passed failure",
                        "passed killed",
                        "passed lost block",
                        "passed lost GPU")
                .contains(kind == BackendKind.CPU ? "passed assignment" : "passed");
    }

    /** A disorderly stop prints exceptions only now and then, so this checks the order too. */
    @Test
    void aClusterStopsWithoutExceptionsOnceItsWorkersAreDone() throws IOException, InterruptedException {
        String logger = " -Dorg.slf4j.simpleLogger.log.org.apache.spark.deploy.";
        String cleaning = "Cleaning up local directories for application";
        assertThat(run(
                        logger + "worker.Worker=info" + logger + "LocalSparkCluster=info",
                        SparkTpchCommand.class,
                        "--spark=local-cluster[2,1,1024]",
                        "--backend=cpu",
                        "--scale=0.01",
                        "--queries=6",
                        "--data=" + folder))
                .containsSubsequence("1 of 1 match", cleaning, cleaning, "Shutting down local Spark cluster")
                .doesNotContain("Exception", "ERROR");
    }

    @Test
    void theCommandsRunAndCheckTheirAnswers() throws IOException, InterruptedException {
        assertThat(run(
                        SparkTpchCommand.class,
                        "--spark=local[2]",
                        "--backend=cpu",
                        "--scale=0.01",
                        "--queries=3,6",
                        "--data=" + folder))
                .contains("2 of 2 match", "broadcast to each executor", "at scale 1,000");
        assertThat(run(
                        SparkJobCommand.class,
                        "--spark=local[2]",
                        "--backend=cpu",
                        "--rows=2000",
                        "--width=8",
                        "--keys=3",
                        "--shuffle",
                        "--warm-ups=0",
                        "--runs=1"))
                .contains("with a shuffle", "3 files, right");
        assertThat(run(
                        SparkDedupCommand.class,
                        "--spark=local[2]",
                        "--backend=cpu",
                        "--rows=2000",
                        "--width=64",
                        "--keys=3",
                        "--warm-ups=0",
                        "--runs=1"))
                .contains("both keep the same rows");
    }
}
