package dev.reactorgpu.jmh.tpch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.jmh.suite.Answer;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;

/** The SQL and the answers that come with {@code io.trino.tpch}. */
public final class ShippedQueries {
    private ShippedQueries() {}

    /** The answer for scale 0.01. */
    public static Answer answer(int query) {
        return new Answer(resource(query, "result")
                .lines()
                .filter(line -> !line.startsWith("--"))
                .map(line -> List.of(line.split("\\|")))
                .toList());
    }

    static List<String> statements(int query, double scale) {
        return Stream.of(resource(query, "sql")
                        .replaceAll("--.*", "")
                        .replace("0.0001", Queries.stockFraction(scale).toPlainString())
                        .split(";"))
                .filter(text -> !text.isBlank())
                .toList();
    }

    private static String resource(int query, String kind) {
        try (InputStream in = requireNonNull(
                ShippedQueries.class.getResourceAsStream("/io/trino/tpch/queries/q" + query + "." + kind))) {
            return new String(in.readAllBytes(), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
