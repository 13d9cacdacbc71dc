package dev.reactorgpu.jmh.convert;

import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.io.FileSource;
import dev.reactorgpu.io.JsonSource;
import java.nio.file.Path;
import java.util.Locale;

/** What the click log is converted from. */
enum TextFormat {
    CSV("csv", 264),
    JSONL("json", 410);

    /** As DuckDB's {@code COPY} and its {@code read_} functions spell it. */
    final String inDuckDb;

    /** About as many as the click log takes. */
    final int bytesInRow;

    TextFormat(String inDuckDb, int bytesInRow) {
        this.inDuckDb = inDuckDb;
        this.bytesInRow = bytesInRow;
    }

    String extension() {
        return name().toLowerCase(Locale.ROOT);
    }

    FileSource source(Path folder) {
        return this == CSV ? CsvSource.of(folder) : JsonSource.of(folder);
    }
}
