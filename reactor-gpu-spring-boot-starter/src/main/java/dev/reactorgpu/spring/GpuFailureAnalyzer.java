package dev.reactorgpu.spring;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.error.GpuUnavailableException;
import dev.reactorgpu.error.MissingJvmOptionException;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;

/** Says what to do when a context cannot be built. */
final class GpuFailureAnalyzer extends AbstractFailureAnalyzer<GpuException> {
    private static final String OPTION = "--add-opens=java.base/java.nio=ALL-UNNAMED";

    @Override
    protected @Nullable FailureAnalysis analyze(Throwable rootFailure, GpuException cause) {
        String message = String.valueOf(cause.getMessage());
        if (cause instanceof MissingJvmOptionException) {
            return new FailureAnalysis(
                    message,
                    "Start java with " + OPTION + ", or put that option in JDK_JAVA_OPTIONS. For java -jar, the line"
                            + " \"Add-Opens: java.base/java.nio\" in the jar's manifest does the same.",
                    cause);
        }
        if (cause instanceof GpuUnavailableException) {
            return new FailureAnalysis(
                    message,
                    "Check that nvidia-smi lists a GPU where the application runs; a container needs --gpus all. To"
                            + " run without one, set reactor-gpu.backend to auto or cpu.",
                    cause);
        }
        return null;
    }
}
