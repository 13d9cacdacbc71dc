package dev.reactorgpu.checks;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.testing.CudaCompiler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Compiles every CUDA resource for each generation of GPU. The combinations are read from the Java sources, so that they
 * cannot drift: each {@code new Program} or {@code Program.source} is compiled once for each string in its file that
 * begins with {@code #define}, or else as it is.
 */
class CudaSourcesTest {
    private static final Path ROOT = Path.of(Files.exists(Path.of("docs")) ? "." : "..");
    private static final Pattern PROGRAM = Pattern.compile("(?:new Program|Program\\.source)\\(([^)]*\\.cu\")\\s*\\)");
    private static final Pattern RESOURCE = Pattern.compile("\"([^\"]+\\.cu)\"");
    private static final Pattern DEFINES = Pattern.compile("\"(#define [^\"]*)\"");

    /** A function's helpers compile only inside a generated kernel, which {@code GeneratedKernelsTest} does. */
    private record Combination(String defines, List<Path> files, boolean helpers) {
        String source() throws IOException {
            StringBuilder text = new StringBuilder(defines);
            for (Path file : files) {
                text.append(Files.readString(file));
            }
            return text.toString();
        }

        @Override
        public String toString() {
            return (files.stream().map(Path::getFileName).toList() + " " + defines).strip();
        }
    }

    private static List<Path> mainFiles(String suffix) throws IOException {
        List<Path> files = new ArrayList<>();
        try (Stream<Path> modules = Files.list(ROOT)) {
            for (Path main : modules.map(module -> module.resolve("src/main"))
                    .filter(Files::isDirectory)
                    .toList()) {
                try (Stream<Path> paths = Files.walk(main)) {
                    paths.filter(path -> path.toString().endsWith(suffix))
                            .sorted()
                            .forEach(files::add);
                }
            }
        }
        return files;
    }

    private static List<String> groups(Pattern pattern, String text) {
        return pattern.matcher(text).results().map(match -> match.group(1)).toList();
    }

    private static List<Combination> combinations() throws IOException {
        List<Combination> combinations = new ArrayList<>();
        for (Path java : mainFiles(".java")) {
            String code = Files.readString(java);
            Path resources = Path.of(java.getParent().toString().replace("src/main/java", "src/main/resources"));
            List<String> variants = groups(DEFINES, code);
            for (String arguments : groups(PROGRAM, code)) {
                List<Path> files = groups(RESOURCE, arguments).stream()
                        .map(name -> name.startsWith("/")
                                ? Path.of(resources.toString().replaceFirst("(?<=src/main/resources).*", name))
                                : resources.resolve(name))
                        .map(Path::normalize)
                        .toList();
                for (String defines : variants.isEmpty() ? List.of("") : variants) {
                    combinations.add(new Combination(
                            defines.translateEscapes(),
                            files,
                            resources.endsWith("function") || code.contains("CudaForm")));
                }
            }
        }
        return combinations;
    }

    static Stream<Combination> programs() throws IOException {
        return combinations().stream()
                .filter(combination -> !combination.helpers)
                .distinct();
    }

    @Test
    void everyResourceIsPartOfAProgram() throws IOException {
        List<Path> compiled = combinations().stream()
                .flatMap(combination -> combination.files().stream())
                .toList();
        assertThat(mainFiles(".cu").stream().map(Path::normalize))
                .as("resources that a class in their package must name in new Program or Program.source")
                .isNotEmpty()
                .isSubsetOf(compiled);
    }

    @ParameterizedTest
    @MethodSource("programs")
    void everyProgramCompilesForTheOldestGpu(Combination combination) throws IOException {
        CudaCompiler.assertCompiles(combination.source(), CudaCompiler.OLDEST_ARCHITECTURE);
    }

    @Tag("long")
    @ParameterizedTest
    @MethodSource("programs")
    void everyProgramCompilesForTheLaterGpus(Combination combination) throws IOException {
        String source = combination.source();
        CudaCompiler.laterArchitectures()
                .parallel()
                .forEach(architecture -> CudaCompiler.assertCompiles(source, architecture));
    }
}
