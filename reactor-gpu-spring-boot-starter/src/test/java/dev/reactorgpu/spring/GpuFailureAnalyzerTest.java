package dev.reactorgpu.spring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.testing.Jvm;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;

/** Starts real applications, so that it sees what an operator would. */
class GpuFailureAnalyzerTest {
    @TempDir
    Path folder;

    @ImportAutoConfiguration(GpuAutoConfiguration.class)
    static class Application {
        public static void main(String[] arguments) {
            SpringApplication.run(Application.class, arguments).close();
        }
    }

    @Test
    void aMissingJvmOptionIsExplained() throws Exception {
        ProcessBuilder jvm = application("cpu");
        jvm.command().removeIf(argument -> argument.startsWith("--add-opens"));
        assertThat(outputOfFailure(jvm))
                .containsSubsequence("APPLICATION FAILED TO START", "Action:", "Start java with --add-opens");
    }

    @Test
    void anAbsentGpuIsExplained() throws Exception {
        ProcessBuilder jvm = application("gpu");
        jvm.environment().put("CUDA_VISIBLE_DEVICES", "-1");
        assertThat(outputOfFailure(jvm))
                .containsSubsequence(
                        "APPLICATION FAILED TO START", "was asked for, but", "Action:", "reactor-gpu.backend");
    }

    @Test
    void otherFailuresAreLeftAlone() {
        assertThat(new GpuFailureAnalyzer().analyze(new GpuException("The GpuContext is closed.")))
                .isNull();
    }

    private static ProcessBuilder application(String backend) {
        ProcessBuilder jvm = Jvm.command(
                Application.class,
                "--reactor-gpu.backend=" + backend,
                "--spring.main.web-application-type=none",
                "--logging.level.org.springframework=error");
        // Either may hold the option that a test leaves out.
        jvm.environment().remove("JAVA_TOOL_OPTIONS");
        jvm.environment().remove("JDK_JAVA_OPTIONS");
        return jvm;
    }

    private String outputOfFailure(ProcessBuilder jvm) throws Exception {
        Path log = folder.resolve("log");
        Process process =
                jvm.redirectErrorStream(true).redirectOutput(log.toFile()).start();
        try {
            assertThat(process.waitFor()).isNotZero();
            return Files.readString(log);
        } finally {
            process.destroyForcibly();
        }
    }
}
