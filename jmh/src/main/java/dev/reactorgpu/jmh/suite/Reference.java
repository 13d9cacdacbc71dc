package dev.reactorgpu.jmh.suite;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** DuckDB's answer to one query, and its median time. It can be kept beside the data for a later run. */
record Reference(Answer answer, double seconds) {
    /** No value of a suite has a tab or a line break. */
    private static final String SEPARATOR = "\t";

    static Reference measure(DuckDb duckDb, int query, int runs) throws SQLException {
        double[] seconds = new double[runs];
        Answer answer = new Answer(List.of());
        for (int run = 0; run < runs; run++) {
            long start = System.nanoTime();
            answer = duckDb.answer(query);
            seconds[run] = Timings.secondsSince(start);
        }
        return new Reference(answer, Timings.median(seconds));
    }

    private static Path file(Suite suite, int query, boolean inMemory) {
        return suite.root().resolve(inMemory ? "answers-in-memory" : "answers").resolve(query + ".tsv");
    }

    /** Changes when the query or a file of the data does. */
    private static String fingerprint(Suite suite, int query) {
        return List.of(suite.sql(query), suite.rowsInDuckDb(suite.tableNames().get(0)))
                        .hashCode() + " "
                + suite.files().stream()
                        .map(Path::toFile)
                        .map(file -> List.of(file.getName(), file.length(), file.lastModified()))
                        .toList()
                        .hashCode();
    }

    void save(Suite suite, int query, boolean inMemory) throws IOException {
        Path file = file(suite, query, inMemory);
        Path partial = Files.createTempFile(Files.createDirectories(file.resolveSibling("")), "partial", null);
        Files.write(
                partial,
                Stream.concat(
                                Stream.of(fingerprint(suite, query), String.valueOf(seconds)),
                                answer.rows().stream().map(row -> String.join(SEPARATOR, row)))
                        .toList());
        Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    }

    /** What was saved for these very files. */
    static Optional<Reference> load(Suite suite, int query, boolean inMemory) throws IOException {
        Path file = file(suite, query, inMemory);
        List<String> lines = Files.exists(file) ? Files.readAllLines(file) : List.of();
        if (lines.size() < 2 || !lines.get(0).equals(fingerprint(suite, query))) {
            return Optional.empty();
        }
        List<List<String>> rows = lines.stream()
                .skip(2)
                .map(line -> List.of(line.split(SEPARATOR, -1)))
                .toList();
        return Optional.of(new Reference(new Answer(rows), Double.parseDouble(lines.get(1))));
    }
}
