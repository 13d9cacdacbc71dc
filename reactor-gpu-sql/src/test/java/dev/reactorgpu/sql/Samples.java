package dev.reactorgpu.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.ops.Frame;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/** Two small tables with most types and with nulls, and the queries over them that the tests keep in files. */
public final class Samples {
    private Samples() {}

    static Oracle open(Path folder) throws SQLException {
        return new Oracle(folder)
                .table("people", """
                        FROM (VALUES
                          (1, 'Ada', 'Oslo', 10.50::DECIMAL(7, 2), 1.5::DOUBLE, true, DATE '1990-05-17', TIMESTAMP '2024-01-31 23:59:58.25',
                           TIMESTAMPTZ '2024-01-31 23:00:00+00', ['a', 'b'], {'street': 'High', 'zip': 3}),
                          (2, 'Bo', 'Oslo', 11.25, -2, false, '1991-01-31', '2024-02-01 10:00:00', '2024-07-01 10:00:00+00', [], {'street': NULL, 'zip': 9}),
                          (3, 'Chidi', 'Lima', NULL, 1.5, true, '1985-12-29', '2024-03-01 12:00:00', NULL, NULL, NULL),
                          (4, 'Dörte', NULL, 0.99, NULL, NULL, NULL, NULL, '2023-12-31 23:30:00+00', ['c', NULL], {'street': 'Low', 'zip': NULL}),
                          (5, 'Eli', 'Pune', 250.00, 7, true, '2000-02-29', '2023-11-05 01:30:00', '2024-02-01 01:00:00+00', ['b'], {'street': 'Mid', 'zip': 5})
                        ) t(id, name, city, pay, score, active, born, seen, stamp, tags, address)""")
                .table(
                        "cities",
                        "FROM (VALUES ('Oslo', 1::BIGINT), ('Oslo', 4), ('Lima', NULL), ('Riga', 2), (NULL, 6)) t(city, size)");
    }

    /** Takes the way to run a frame. */
    public static void compareLanguage(Path folder, Function<Frame, Flux<GpuTable>> runner) throws SQLException {
        try (Oracle oracle = open(folder)) {
            assertAll(lines("language.sql").stream().map(line -> () -> {
                String[] texts = line.split(" <=> DuckDB: ");
                List<String> expected = assertDoesNotThrow(() -> oracle.expected(texts[texts.length - 1]), line);
                List<String> actual =
                        assertDoesNotThrow(() -> Oracle.rows(runner.apply(oracle.sql.query(texts[0]))), line);
                if (texts[0].matches("(?i).*ORDER BY[^()]*(\\([^()]*\\)[^()]*)*")) {
                    assertThat(actual).as("%s", line).isEqualTo(expected);
                } else {
                    assertThat(actual).as("%s", line).containsExactlyInAnyOrderElementsOf(expected);
                }
            }));
        }
    }

    static List<String> lines(String resource) {
        try (InputStream in = Samples.class.getResourceAsStream(resource)) {
            return new String(in.readAllBytes(), UTF_8)
                    .lines()
                    .filter(line -> !line.startsWith("--"))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
