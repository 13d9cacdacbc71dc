package dev.reactorgpu.checks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Holds the manual to the code. */
class ManualTest {
    private static final Path ROOT = Path.of(Files.exists(Path.of("docs")) ? "." : "..");
    private static final Pattern JAVA = Pattern.compile("```java\\n(.*?)```", Pattern.DOTALL);
    private static final Pattern IMPORT = Pattern.compile("import (?!(?:static )?java\\.).*\\.(\\w+);");
    private static final Map<String, String> EXAMPLES = new TreeMap<>();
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

    private static List<String> blocks(Path page) throws IOException {
        return JAVA.matcher(Files.readString(page))
                .results()
                .map(block -> block.group(1))
                .toList();
    }

    @BeforeAll
    static void readExamples() throws IOException {
        for (String module : List.of("examples/src", "examples/spark/src")) {
            for (Path source : below(module, ".java")) {
                String code = Files.readString(source);
                EXAMPLES.put(bare(code), code);
            }
        }
    }

    /** A block may leave out code between its paragraphs and between its imports. */
    private static Optional<String> exampleOf(String block) {
        List<String> parts = Stream.of(block.split("\\n\\n|\\n(?=import )"))
                .map(ManualTest::bare)
                .toList();
        return EXAMPLES.entrySet().stream()
                .filter(example -> parts.stream().allMatch(example.getKey()::contains))
                .map(Map.Entry::getValue)
                .findFirst();
    }

    @Test
    void everyJavaBlockIsQuotedFromAnExampleThatTheBuildRuns() throws IOException {
        List<String> blocks = new ArrayList<>();
        for (Path page : pages().toList()) {
            blocks.addAll(blocks(page));
        }
        assertThat(blocks)
                .isNotEmpty()
                .filteredOn(block -> exampleOf(block).isEmpty())
                .isEmpty();
    }

    @Test
    void everyPageOfTheManualShowsTheImportsOfItsExamples() throws IOException {
        for (Path page : below("docs", ".md")) {
            StringBuilder shown = new StringBuilder();
            for (String block : blocks(page)) {
                shown.append(block);
                String code = block.replaceAll("\"[^\"]*\"|//.*", "");
                IMPORT.matcher(exampleOf(block).orElse(""))
                        .results()
                        .filter(line -> uses(code, line.group(1)))
                        .forEach(line -> assertThat(shown).as("%s", page).contains(line.group()));
            }
        }
    }

    private static boolean uses(String code, String name) {
        String after = Character.isLowerCase(name.charAt(0)) ? "\\(" : "\\b";
        return Pattern.compile("(?<![\\w.])" + name + after).matcher(code).find();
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
