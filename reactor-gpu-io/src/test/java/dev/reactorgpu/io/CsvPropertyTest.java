package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** Random files in tiny pieces, against a model of the rules and against DuckDB. {@code -Dfiles=5000} runs more of them. */
class CsvPropertyTest {
    private static final int FILES = Integer.getInteger("files", 150);
    private static final List<String> ATOMS =
            List.of("a", "é", "😀", " ", "\"", "\"", ",", ",", ";", "\n", "\r", "\r\n", "0123456789abcdef");

    @TempDir
    Path folder;

    private static <T> T any(Random random, List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private static String text(Random random, int mostAtoms) {
        return Stream.generate(() -> any(random, ATOMS))
                .limit(random.nextInt(mostAtoms + 1))
                .collect(Collectors.joining());
    }

    /** Mostly well-formed records, and in some files a stray character. */
    private static String records(Random random, int width) {
        StringBuilder file = new StringBuilder();
        for (int row = random.nextInt(30); row > 0; row--) {
            for (int column = 0; column < width; column++) {
                String cell = text(random, 5);
                file.append(column > 0 ? "," : "")
                        .append(
                                random.nextBoolean()
                                        ? '"' + cell.replace("\"", "\"\"") + '"'
                                        : cell.replaceAll(random.nextInt(20) == 0 ? "[,\r\n]" : "[\",\r\n]", ""));
            }
            file.append(any(random, List.of("\n", "\n", "\r\n", "\r", "\n\n", "\n \r\n")));
        }
        String text = file + text(random, random.nextInt(4) / 3 * 3);
        return random.nextInt(4) == 0 ? text.replaceFirst(";", any(random, ATOMS)) : text;
    }

    /** The rows by the rules of the manual, or null if the text breaks them. */
    private static List<List<Object>> model(String text, int width, boolean quotes, boolean keepEmptyRows) {
        String field = quotes ? "(?:\"((?:[^\"]|\"\")*+)\"|(?!\")([^,\r\n]*))" : "(?:((?!))|([^,\r\n]*))";
        Matcher next = Pattern.compile("\\G" + field + "(,|\r\n|\r|\n|\\z)").matcher(text);
        List<List<Object>> rows = new ArrayList<>();
        for (int start = 0; start < text.length(); start = next.end()) {
            List<Object> row = new ArrayList<>();
            do {
                if (!next.find()) {
                    return null;
                }
                row.add(
                        next.group(1) != null
                                ? next.group(1).replace("\"\"", "\"")
                                : next.group(2).isEmpty() ? null : next.group(2));
            } while (next.group(3).equals(","));
            if (width == 1 || !text.substring(start, next.start(3)).matches(keepEmptyRows ? " *" : "[ ,]*")) {
                rows.add(row);
            }
        }
        return rows.stream().allMatch(row -> row.size() == width) ? rows : null;
    }

    @OnBothBackends
    void anyTextGivesTheRowsOfTheModelOrAnError(BackendKind kind) {
        int read = 0;
        try (Rig rig = Rig.open(kind)) {
            for (int seed = 0; seed < FILES; seed++) {
                Random random = new Random(seed * 7919L);
                int width = 1 + random.nextInt(3);
                boolean quotes = random.nextInt(8) > 0;
                boolean keepEmptyRows = random.nextBoolean();
                String body = quotes ? records(random, width) : "\"x,".repeat(width - 1) + "\"\n" + text(random, 3);
                List<String> names = List.of("a", "b", "c").subList(0, width);
                Path file = folder.resolve(any(random, List.of("a.csv", "a.csv", "a.csv.gz", "a.csv.zst")));
                CsvSource source = CsvSource.of(CsvFiles.put(file, String.join(",", names) + "\r\n" + body))
                        .delimiter(',')
                        .skipLines(0)
                        .schema(schema(
                                names.stream().map(name -> field(name, STRING)).toArray(Field[]::new)));
                source = quotes ? source : source.noQuotes();
                source = keepEmptyRows ? source.keepEmptyRows() : source;
                Flux<GpuTable> tables = CsvFiles.inPiecesOf(any(random, List.of(1, 17, 100, 1 << 20)), source)
                        .read(rig.gpu);
                List<List<Object>> expected = model(body, width, quotes, keepEmptyRows);
                if (expected == null) {
                    assertThatThrownBy(() -> rig.rows(tables), "seed %d", seed).hasMessageContaining(", line ");
                } else {
                    assertThat(rig.rows(tables)).as("seed %d", seed).isEqualTo(expected);
                    read++;
                }
            }
        }
        assertThat(read).isBetween(FILES / 3, FILES - FILES / 10);
    }

    @OnBothBackends
    void whatDuckDbWritesIsReadAsItsOwnTable(BackendKind kind) throws SQLException {
        try (Rig rig = Rig.open(kind);
                DuckDb duck = new DuckDb()) {
            duck.run("""
                    CREATE TABLE t AS SELECT i AS id,
                        CASE WHEN i % 7 > 0 THEN (hash(i)::HUGEINT - 9223372036854775808)::BIGINT END AS whole,
                        CASE WHEN i % 5 > 0 THEN (hash(i, 1) % 2000001)::DOUBLE / 7 * pow(10, i % 41 - 20) - i END AS real,
                        CASE WHEN i % 3 > 0 THEN hash(i, 2) % 2 = 0 END AS flag,
                        DATE '1900-01-01' + (hash(i, 3) % 70000)::INT AS day,
                        make_timestamp((hash(i, 4) % 4000000000000000)::BIGINT - 1000000000000000) AS moment,
                        ['', NULL, ' x ', 'a,b;c|d', '"q"', 'Größe 😀', 'one' || chr(13) || chr(10) || 'two', repeat('url/', 90)]
                            [1 + (hash(i, 5) % 8)::INT] AS text
                    FROM range(4000) r(i)""");
            Path parquet = folder.resolve("t.parquet");
            duck.run("COPY t TO '" + parquet + "'");
            for (String options :
                    List.of("DELIMITER ','", "DELIMITER '\t', FORCE_QUOTE *", "DELIMITER ';', NEW_LINE '\\r\\n'")) {
                Path file = folder.resolve("t.csv");
                duck.run("COPY t TO '" + file + "' (" + options + ")");
                CsvSource source = CsvFiles.inPiecesOf(30_000, CsvSource.of(file));
                assertThat(CsvFiles.columns(source)).isEqualTo(CsvFiles.columns(ParquetSource.of(parquet)));
                assertThat(rig.rows(source.read(rig.gpu)))
                        .isEqualTo(duck.read(parquet.toString(), source.schema().block()));
            }
            assertThat(rig.gpu.stats().decodedColumns().keySet())
                    .isEqualTo(kind == BackendKind.GPU ? Set.of("kernels") : Set.of());
        }
    }

    @Test
    void theDeviceSaysWhyItLeavesAPieceToTheHost() {
        Map<String, String> routes = Map.of(
                "a,b\nsay \"hi\",\"x\ny\"\n", "kernels",
                "a,b\n5\" disk,x\n", "host: quote inside a field",
                "a, b\nx, y\n", "host: space after the delimiter",
                "a,b\nx,31.01.2024\n", "host: date pattern",
                "a,b\nx,\"1,234.5\"\n", "host: unusual value");
        routes.forEach((text, route) -> {
            try (Rig rig = Rig.open(BackendKind.GPU)) {
                assertThat(rig.rows(CsvSource.of(CsvFiles.put(folder.resolve("a.csv"), text))
                                .read(rig.gpu)))
                        .hasSize(1);
                assertThat(rig.gpu.stats().decodedColumns()).isEqualTo(Map.of(route, 2L));
            }
        });
    }
}
