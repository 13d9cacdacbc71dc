package dev.reactorgpu.io;

import static dev.reactorgpu.internal.util.Counter.BYTES_READ;
import static dev.reactorgpu.internal.util.Counter.DECLINED_LOOKUPS;
import static dev.reactorgpu.internal.util.Counter.ROWS_READ;
import static dev.reactorgpu.internal.util.Counter.ROWS_SKIPPED_BY_BLOOM_FILTER;
import static dev.reactorgpu.internal.util.Counter.ROWS_SKIPPED_BY_DICTIONARY;
import static dev.reactorgpu.internal.util.Counter.ROWS_SKIPPED_BY_PAGE_INDEX;
import static dev.reactorgpu.internal.util.Counter.UNUSABLE_INDEXES;
import static dev.reactorgpu.io.ParquetFilter.eq;
import static dev.reactorgpu.io.ParquetFilter.gt;
import static dev.reactorgpu.io.ParquetFilter.in;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.io.internal.filter.Condition;
import dev.reactorgpu.io.internal.scan.Selections;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.List;
import java.util.function.LongPredicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * What is skipped in the files of other writers. Each row group has codes and words of its own, which lie between those of the
 * others, so that the footer's limits do not help.
 */
class ForeignPruningTest {
    private static final int ROWS = 4000;

    @TempDir
    Path folder;

    private Path fromPyarrow() throws IOException {
        try (InputStream bytes = getClass().getResourceAsStream("/pruning/pyarrow.parquet")) {
            return Files.write(folder.resolve("pyarrow"), bytes.readAllBytes());
        }
    }

    private Path fromParquetJava(String name, int rows, UnaryOperator<ExampleParquetWriter.Builder> options)
            throws IOException {
        return ParquetJava.write(
                folder.resolve(name),
                "required int64 id; required int32 code; optional binary word (STRING);",
                builder -> options.apply(builder.withRowGroupRowCountLimit(1000)
                        .withMinRowCountForPageSizeCheck(1)
                        .withPageRowCountLimit(50)
                        .withDictionaryEncoding("code", false)
                        .withBloomFilterNDV("code", 1000)),
                rows,
                (row, n) -> {
                    row.append("id", (long) n).append("code", n % 100 * 8 + n / 1000);
                    if (n % 7 != 0) {
                        row.append("word", "w" + n % 10 + "-" + n / 1000);
                    }
                });
    }

    private List<ParquetSource> indexedFiles() throws IOException {
        return List.of(ParquetSource.of(fromPyarrow()), ParquetSource.of(fromParquetJava("java", ROWS, same -> same)));
    }

    private static List<Long> ids(LongPredicate wanted) {
        return LongStream.range(0, ROWS).filter(wanted).boxed().toList();
    }

    private static Condition wordEndsWith(String end, boolean orNull) {
        return new Condition.ValueTest(
                "word",
                values -> IntStream.range(0, values.length())
                        .anyMatch(i -> new String(values.getBytes(i), UTF_8).endsWith(end)),
                orNull);
    }

    @OnBothBackends
    void aPageIndexLeavesOnePageOfEachColumn(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            for (ParquetSource source : indexedFiles()) {
                CountedRead read = CountedRead.of(rig, source, eq("id", 2222));
                assertThat(read.ids()).containsExactly(2222L);
                assertThat(read.counts()).containsEntry(ROWS_READ, 50L).containsEntry(ROWS_SKIPPED_BY_PAGE_INDEX, 950L);
            }
        }
    }

    @OnBothBackends
    void bloomFiltersAndDictionariesRuleOutRowGroups(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            for (ParquetSource source : indexedFiles()) {
                CountedRead codes = CountedRead.of(rig, source, in("code", List.of(81, 405, 641)));
                assertThat(codes.ids()).isEqualTo(ids(n -> n / 1000 == 1 && (n % 100 == 10 || n % 100 == 80)));
                assertThat(codes.count(ROWS_SKIPPED_BY_BLOOM_FILTER)).isEqualTo(3000);

                CountedRead words = CountedRead.of(rig, source, eq("word", "w5-2"));
                assertThat(words.ids()).isEqualTo(ids(n -> n / 1000 == 2 && n % 10 == 5 && n % 7 != 0));
                assertThat(words.count(ROWS_SKIPPED_BY_DICTIONARY)).isEqualTo(3000);

                CountedRead either =
                        CountedRead.of(rig, source, eq("word", "w5-2").or(eq("code", 81)));
                assertThat(either.count(ROWS_READ)).isBetween(1000L, 2000L);
                assertThat(rig.rows(source.filter(eq("code", 405))
                                .read(rig.gpu)
                                .single()
                                .block()))
                        .isEmpty();
            }
            assertThat(CountedRead.total(rig, UNUSABLE_INDEXES)).isZero();
        }
    }

    @OnBothBackends
    void anOpaqueTestSeesTheDictionaryAndKeepsNullsIfItWantsThem(BackendKind kind) throws IOException {
        try (Rig rig = Rig.open(kind)) {
            for (ParquetSource source : indexedFiles()) {
                assertThat(matching(rig, source.select("id"), wordEndsWith("-3", false)))
                        .isEqualTo(ids(n -> n >= 3000));
                assertThat(matching(rig, source, wordEndsWith("-3", true))).hasSize(ROWS);
            }
        }
    }

    private static List<Long> matching(Rig rig, ParquetSource source, Condition condition) {
        return CountedRead.of(rig, () -> rig.rows(Selections.readMatching(rig, source, condition)))
                .ids();
    }

    @Test
    void aPageWhoseMaximumLeavesNanOutIsRead() throws IOException {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            assertThat(CountedRead.of(rig, ParquetSource.of(fromPyarrow()), gt("real", 100))
                            .ids())
                    .containsExactly(1500L);
        }
    }

    @Test
    void aDictionaryCountsOnlyIfEveryPageUsesIt() throws IOException {
        Path whole = fromParquetJava("whole", ROWS, same -> same);
        Path partial = ParquetJava.write(
                folder.resolve("partial"),
                "required int64 id; required binary word (STRING);",
                options -> options.withDictionaryPageSize(200)
                        .withMinRowCountForPageSizeCheck(1)
                        .withPageRowCountLimit(50),
                1000,
                (row, n) -> row.append("id", (long) n).append("word", "w" + (n < 500 ? n % 3 : n)));
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            for (int round = 0; round < 2; round++) {
                assertThat(CountedRead.of(rig, ParquetSource.of(partial), eq("word", "w900"))
                                .ids())
                        .containsExactly(900L);
                assertThat(CountedRead.of(rig, ParquetSource.of(whole), eq("word", "w5-2"))
                                .count(ROWS_SKIPPED_BY_DICTIONARY))
                        .isEqualTo(3000);
                // Then only the pages' headers tell.
                for (Path file : List.of(whole, partial)) {
                    PagedFiles.editChunks(file, chunk -> {
                        chunk.meta_data.unsetEncoding_stats();
                        chunk.meta_data.addToEncodings(Encoding.PLAIN);
                    });
                }
            }
        }
    }

    @OnBothBackends
    void duckDbsFiltersServeEachTypeAndSoDoItsDictionaries(BackendKind kind) throws IOException, SQLException {
        Path file = folder.resolve("duck");
        try (Rig rig = Rig.open(kind);
                DuckDb duck = new DuckDb()) {
            duck.run("""
                    COPY (SELECT id, code::SMALLINT AS short, code::UINTEGER + 4000000000 AS large, code::DOUBLE AS real,
                            code::FLOAT AS single, code::DECIMAL(9, 2) AS small,
                            DATE '1970-01-01' + code::INTEGER AS day, repeat('long ', 9) || code AS word
                          FROM (SELECT range AS id, range %% 20 * 8 + range // 2048 AS code FROM range(8192)))
                    TO '%s' (FORMAT parquet, ROW_GROUP_SIZE 2048, BLOOM_FILTER_FALSE_POSITIVE_RATIO 0.0001)""".formatted(file));
            List<ParquetFilter> filters = List.of(
                    eq("short", 41),
                    eq("large", 4_000_000_041L),
                    eq("real", 41),
                    eq("single", 41),
                    eq("small", 41),
                    eq("day", LocalDate.ofEpochDay(41)),
                    eq("word", "long ".repeat(9) + 41));
            List<Long> expected = LongStream.range(2048, 4096)
                    .filter(n -> n % 20 == 5)
                    .boxed()
                    .toList();
            for (boolean withBloomFilters : new boolean[] {true, false}) {
                for (ParquetFilter filter : filters) {
                    CountedRead read = CountedRead.of(rig, ParquetSource.of(file), filter);
                    assertThat(read.ids()).isEqualTo(expected);
                    assertThat(read.count(ROWS_READ)).as("%s", filter.condition).isEqualTo(2048);
                }
                assertThat(CountedRead.total(
                                rig, withBloomFilters ? ROWS_SKIPPED_BY_BLOOM_FILTER : ROWS_SKIPPED_BY_DICTIONARY))
                        .isGreaterThanOrEqualTo(7 * 3 * 2048);
                PagedFiles.editChunks(file, chunk -> chunk.meta_data.setBloom_filter_offset(0));
            }
        }
    }

    @Test
    void lookupsThatFindNothingSoonStop() throws IOException {
        int groups = 300;
        ParquetSource source = ParquetSource.of(ParquetJava.write(
                folder.resolve("alike"),
                "required int64 id; required int32 code;",
                options -> options.withRowGroupRowCountLimit(100)
                        .withPageRowCountLimit(50)
                        .withMinRowCountForPageSizeCheck(50)
                        .withBloomFilterNDV("code", 100),
                100 * groups,
                (row, n) -> row.append("id", (long) n).append("code", n % 10)));
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            CountedRead read = CountedRead.of(rig, source, eq("code", 5));
            assertThat(read.ids()).hasSize(10 * groups);
            assertThat(read.count(DECLINED_LOOKUPS)).isGreaterThan(groups);

            // The footer shows that this holds for every row.
            CountedRead all = CountedRead.of(rig, source, gt("code", -1));
            assertThat(all.count(DECLINED_LOOKUPS)).isZero();
            assertThat(all.count(BYTES_READ))
                    .isEqualTo(CountedRead.of(rig, () -> rig.rows(source.read(rig.gpu)))
                            .count(BYTES_READ));
        }
    }
}
