package dev.reactorgpu.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the manual to the code. */
class ManualTest {
    private static final Path ROOT = Path.of(Files.exists(Path.of("docs")) ? "." : "..");
    private static final Pattern JAVA = Pattern.compile("```java\\n(.*?)```", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

    private static List<Path> below(String folder, String suffix) throws IOException {
        try (Stream<Path> paths = Files.walk(ROOT.resolve(folder))) {
            return paths.filter(path -> path.toString().endsWith(suffix)).toList();
        }
    }

    static Stream<Path> pages() throws IOException {
        return Stream.concat(
                Stream.of("README.md", "CONTRIBUTING.md", "examples/README.md").map(ROOT::resolve),
                below("docs", ".md").stream());
    }

    /** The manual breaks lines and comments as suits it. */
    private static String bare(String code) {
        return code.replaceAll("(?m)(^|\\s)//.*$", "").replaceAll("\\s", "");
    }

    @Test
    void everyJavaBlockIsQuotedFromAnExampleThatTheBuildRuns() throws IOException {
        List<String> examples = new ArrayList<>();
        for (String module : List.of("examples/src", "examples-spark/src")) {
            for (Path source : below(module, ".java")) {
                examples.add(bare(Files.readString(source)));
            }
        }
        List<String> blocks = new ArrayList<>();
        for (Path page : pages().toList()) {
            JAVA.matcher(Files.readString(page)).results().forEach(block -> blocks.add(block.group(1)));
        }
        // A block may leave out code between its paragraphs and between its imports.
        assertThat(blocks)
                .isNotEmpty()
                .filteredOn(block -> examples.stream()
                        .noneMatch(example -> Stream.of(block.split("\\n\\n|\\n(?=import )"))
                                .map(ManualTest::bare)
                                .allMatch(example::contains)))
                .isEmpty();
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsSomewhere(Path page) throws IOException {
        for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertThat(target).exists();
            if (link.group(2) != null) {
                assertThat(Files.readString(target)
                                .lines()
                                .filter(line -> line.startsWith("#"))
                                .map(line -> line.toLowerCase(Locale.ROOT)
                                        .replaceAll("[^\\w -]", "")
                                        .strip()
                                        .replace(' ', '-')))
                        .as("the headings of %s", target)
                        .contains(link.group(2));
            }
        }
    }
}
