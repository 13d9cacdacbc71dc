package dev.reactorgpu.cli;

import static dev.reactorgpu.cli.Commands.put;
import static dev.reactorgpu.cli.Commands.read;
import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.cli.Commands.Outcome;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmbeddingCommandsTest {
    // Around the x axis, b is a near duplicate of a, and farther from the axis.
    private static final List<Object> A = row("a", row(10.0, 0.0), "en", "1");
    private static final List<Object> B = row("b", row(20.0, 0.5), "en", "2");
    private static final List<Object> C = row("c", row(3.0, -1.0), "de", "3");
    private static final List<Object> D = row("d", row(0.0, 4.0), "de", null);
    private static final List<Object> NO_DIRECTION = row("e", null, "en", "5");

    @TempDir
    Path folder;

    private BackendKind backend = BackendKind.CPU;

    @BeforeEach
    void putDatasets() {
        put(
                folder.resolve("in"),
                schema(field("name", STRING), listOf("v", FLOAT64), field("language", STRING), field("gap", STRING)),
                List.of(A, B, C, D, NO_DIRECTION));
        put(folder.resolve("axes"), schema(listOf("c", FLOAT32)), List.of(row(row(1f, 0f)), row(row(0f, 1f))));
    }

    private void use(BackendKind kind) {
        Rig.open(kind).close();
        backend = kind;
    }

    /** A word that starts with {@code @} is a path in the folder. */
    private Outcome run(String line) {
        return Commands.run(Stream.of((line + " --backend " + backend).split(" "))
                .map(word -> word.startsWith("@") ? folder.resolve(word.substring(1)) : word)
                .toArray());
    }

    private String succeed(String line) {
        Outcome outcome = run(line);
        assertThat(outcome.exit()).as(outcome.err()).isZero();
        return outcome.out();
    }

    private Schema schemaOf(String name) {
        return ParquetSource.of(folder.resolve(name)).schema().block();
    }

    private List<List<Object>> rowsOf(String name) {
        return read(folder.resolve(name));
    }

    private List<Path> dataFiles() throws IOException {
        try (Stream<Path> paths = Files.walk(folder)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @OnBothBackends
    void kmeansWritesCentroidsThatDedupAccepts(BackendKind kind) {
        use(kind);
        assertThat(succeed("kmeans @in @fit --vector v --clusters 2 --seed 3 --iterations 4 --sample-rows 100"))
                .contains("Fitted 2 centroids of width 2", "Wrote 2 rows to 1 files");
        assertThat(rowsOf("fit")).hasSize(2).contains(row(row(0f, 1f)));
        assertThat(succeed("dedup @in @out --vector v --id name --eps 0.01 --centroids @fit"))
                .contains("Removed 1 of 5 rows");
    }

    @OnBothBackends
    void dedupKeepsTheSurvivorsAsTheyWereAndWritesAllScores(BackendKind kind) {
        use(kind);
        succeed("dedup @in @out --vector v --id name --eps 0.01 --centroids @axes --scores @scores");
        assertThat(rowsOf("out")).containsExactlyInAnyOrder(B, C, D, NO_DIRECTION);
        assertThat(schemaOf("out")).isEqualTo(schemaOf("in"));
        assertThat(schemaOf("scores").getFields())
                .extracting(Field::getName)
                .containsExactly("id", "max_id", "cosine_sim_score");
        assertThat(rowsOf("scores")).extracting(score -> score.get(0)).contains("a", "b", "c", "d");
        assertThat(rowsOf("scores"))
                .filteredOn(score -> score.get(0).equals("a"))
                .singleElement()
                .satisfies(score -> {
                    assertThat(score.get(1)).isEqualTo("b");
                    assertThat(((Number) score.get(2)).doubleValue()).isCloseTo(20 / Math.hypot(20, 0.5), within(1e-5));
                });
    }

    @Test
    void dedupCanKeepTheEasyRowAndReplaceItsInput() {
        succeed("dedup @in @in --vector v --id name --eps 0.01 --centroids @axes --keep easy --mode overwrite");
        assertThat(rowsOf("in")).containsExactlyInAnyOrder(A, C, D, NO_DIRECTION);
    }

    @Test
    void dedupFitsItsOwnCentroidsAndPartitionsOnRequest() {
        assertThat(succeed("dedup @in @out --vector v --id name --eps 0.01 --clusters 2 --partition-by language"))
                .contains("Fitted 2 centroids", "Removed 1 of 5 rows", "Wrote 4 rows to 2 files");
        assertThat(folder.resolve("out/language=de")).isDirectory();
    }

    @OnBothBackends
    void searchRanksByCosineUnlessAnotherMetricIsChosen(BackendKind kind) {
        use(kind);
        assertThat(succeed("search @in @cosine --vector v --id name --queries @axes --top 2"))
                .contains("Found 4 matches for 2 queries");
        assertThat(schemaOf("cosine").getFields())
                .extracting(Field::getName)
                .containsExactly("query", "rank", "name", "score");
        assertThat(matches("cosine")).containsExactly("0 1 a", "0 2 b", "1 1 d", "1 2 b");
        succeed("search @in @dot --vector v --id name --queries @axes --top 1 --metric dot");
        assertThat(matches("dot")).containsExactly("0 1 b", "1 1 d");
        succeed("search @in @l2 --vector v --id name --queries @axes --top 1 --metric l2");
        assertThat(matches("l2")).containsExactly("0 1 c", "1 1 d");
    }

    private List<String> matches(String name) {
        return rowsOf(name).stream()
                .map(match -> match.get(0) + " " + match.get(1) + " " + match.get(2))
                .toList();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            kmeans @in @out --vector v --clusters 6                                          | 1 | 6 clusters
            kmeans @in @out --vector w --clusters 2                                          | 1 | "w"
            kmeans @in @axes --vector w --clusters 2                                         | 1 | axes
            kmeans @in @out --vector v --clusters 0                                          | 2 | --clusters
            kmeans @in @out --vector v --clusters 2 --sample-rows 1                          | 2 | --sample-rows
            kmeans @in @axes --vector v --clusters 2 --mode append                           | 2 | appended
            dedup @in @out --vector v --id name --eps 1.5 --clusters 2                       | 2 | --eps
            dedup @in @out --vector v --id name --eps NaN --clusters 2                       | 2 | --eps
            dedup @in @out --vector v --id name --eps 0.1                                    | 2 | either
            dedup @in @out --vector v --id name --eps 0.1 --clusters 2 --centroids @axes     | 2 | either
            dedup @in @out --vector v --id name --eps 0.1 --clusters 2 --scores @out/s       | 2 | separate
            dedup @in @out --vector v --id name --eps 0.1 --clusters 2 --scores @in          | 2 | not be IN
            dedup @in @out --vector v --id name --eps 0.1 --clusters 2 --scores @axes        | 1 | axes
            dedup @in @out --vector v --id name --eps 0.1 --clusters 6 --scores @s           | 1 | 6 clusters
            dedup @in @out --vector v --id key --eps 0.1 --clusters 2                        | 1 | "key"
            dedup @in @out --vector v --id language --eps 0.1 --centroids @axes --scores @s  | 1 | "language"
            dedup @in @out --vector v --id name --eps 0.1 --centroids @wide --scores @s      | 1 | "v"
            dedup @in @out --vector v --id name --eps 0 --clusters 2 --scores @s --partition-by v | 1 | "v"
            search @in @out --vector v --id name --queries @axes --top 0                     | 2 | --top
            search @in @out --vector v --id name --queries @axes --top 1001                  | 2 | --top
            search @in @out --vector v --id key --queries @axes --top 1                      | 1 | "key"
            search @in @out --vector v --id language --queries @axes --top 1                 | 1 | is repeated
            search @in @out --vector v --id gap --queries @axes --top 1                      | 1 | one is null
            search @in @out --vector v --id name --queries @wide --top 1                     | 1 | "v"
            """)
    void badInputGetsAShortMessageAndWritesNothing(String line, int exit, String message) throws IOException {
        put(folder.resolve("wide"), schema(listOf("c", FLOAT32)), List.of(row(row(1f, 0f, 0f))));
        List<Path> before = dataFiles();
        Outcome outcome = run(line);
        assertThat(outcome.err())
                .startsWith("reactor-gpu: ")
                .contains(message)
                .doesNotContain("Exception")
                .hasLineCount(exit);
        assertThat(outcome.exit()).isEqualTo(exit);
        assertThat(dataFiles()).isEqualTo(before);
    }
}
