package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.ColumnChunk;
import org.junit.jupiter.api.io.TempDir;

/** On a GPU with many cores beside it, the host encodes long distinct text, and cuDF the other columns of the same row group. */
class LongTextTest {
    @TempDir
    Path folder;

    @OnBothBackends
    void distinctTextIsPlainAndRepeatedTextKeepsItsDictionary(BackendKind kind) throws IOException, SQLException {
        Schema schema = schema(field("url", STRING), field("n", INT64), field("agent", STRING));
        String prefix = "https://www.example.com/größe/a/long/path/";
        List<List<Object>> rows = LongStream.range(0, 60_000)
                .mapToObj(n -> row(n % 7 == 0 ? null : prefix + (100_000 + n * 7919 % 60_000), n, prefix + n % 500))
                .toList();
        try (Rig rig = Rig.open(kind);
                DuckDb duck = new DuckDb()) {
            String file =
                    Datasets.put(rig, folder.resolve("a.parquet"), schema, rows).toString();
            assertThat(duck.read(file, schema)).isEqualTo(rows);
            List<ColumnChunk> chunks = Datasets.footer(file).row_groups.get(0).columns;
            assertThat(chunks.get(0).meta_data.isSetDictionary_page_offset()).isFalse();
            assertThat(chunks.get(2).meta_data.isSetDictionary_page_offset()).isTrue();
            List<String> urls = rows.stream()
                    .map(row -> (String) row.get(0))
                    .filter(Objects::nonNull)
                    .sorted()
                    .toList();
            assertThat(chunks.get(0).meta_data.statistics.getMin_value())
                    .asString(UTF_8)
                    .isEqualTo(urls.get(0));
            assertThat(chunks.get(0).meta_data.statistics.getMax_value())
                    .asString(UTF_8)
                    .isEqualTo(urls.get(urls.size() - 1));
        }
    }
}
