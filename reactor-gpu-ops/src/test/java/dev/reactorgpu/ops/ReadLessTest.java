package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.ops.JoinOn.on;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Compares scans that tops, filters and joins let read less with the same plans on tables in memory, which have no such rules. */
class ReadLessTest {
    private static final int ROWS = 20_000;
    private static final int ROWS_IN_FILE = 500;
    private static final Schema SCHEMA = Fields.schema(
            field("id", INT64),
            field("time", INT64),
            field("score", INT64),
            field("real", FLOAT64),
            field("word", STRING),
            field("day", STRING),
            field("text", STRING));
    private static final List<List<Object>> DATA = data();

    @TempDir
    Path folder;

    /** The ids are scattered. The times ascend, with ties and a stretch of nulls. */
    private static List<List<Object>> data() {
        Random random = new Random(1);
        double[] special = {Double.NaN, -0.0, 0.0, Double.NEGATIVE_INFINITY};
        return IntStream.range(0, ROWS)
                .mapToObj(n -> row(
                        n * 7919L % ROWS,
                        n >= 3000 && n < 3600 ? null : (Object) (n / 3L),
                        random.nextInt(50) == 0 ? null : (Object) (long) random.nextInt(1000),
                        n % 997 == 5 ? null : (Object) (n % 1500 == 7 ? special[n / 1500 % 4] : (n - 5000) / 8.0),
                        n % 4001 == 1234 ? "m-fähre-" + n : n % 11 == 0 ? null : "amz".charAt(n % 3) + "é" + n % 7,
                        "d" + n / 4000,
                        Long.toHexString(random.nextLong()).repeat(6) + Long.toHexString(random.nextLong())))
                .toList();
    }

    private static Fixture open(BackendKind kind) {
        return Fixture.tiny(kind, 4 << 20, backend -> backend);
    }

    private ParquetSource write(Fixture f, String name, Frame rows, UnaryOperator<ParquetSink> layout) {
        Path path = folder.resolve(name);
        layout.apply(ParquetSink.to(path).maxFileRows(ROWS_IN_FILE))
                .write(rows.toFlux(f.rig.gpu))
                .block();
        return ParquetSource.of(path);
    }

    private static Frame inMemory(Fixture f) {
        return f.frame(SCHEMA, DATA);
    }

    private Frame stored(Fixture f) {
        return Frame.scan(write(f, "plain", inMemory(f), sink -> sink));
    }

    private static long bytesRead(Fixture f, Frame frame) {
        long before = f.rig.gpu.stats().bytesRead();
        f.rows(frame);
        return f.rig.gpu.stats().bytesRead() - before;
    }

    /** Checks the answer, and returns the share of the stored bytes that was read for it. The profile is then that run's. */
    private static double shareRead(Fixture f, Frame stored, UnaryOperator<Frame> query) {
        long all = bytesRead(f, stored);
        List<List<Object>> expected = f.rows(query.apply(inMemory(f)));
        long before = f.rig.gpu.stats().bytesRead();
        assertThat(f.rows(query.apply(stored))).isEqualTo(expected);
        return (double) (f.rig.gpu.stats().bytesRead() - before) / (double) all;
    }

    @OnBothBackends
    void aTopOnAClusteredColumnReadsFewRowGroups(BackendKind kind) {
        try (Fixture f = open(kind)) {
            Frame stored = stored(f);
            Frame latest = stored.select(col("time")).top(4, col("time").desc());
            // The threshold races with the scan's slow start, so the top's kernels must be loaded.
            f.rows(latest);
            long before = f.rig.gpu.stats().rowsRead();
            assertThat(f.rows(latest)).containsExactly(row(6666L), row(6666L), row(6665L), row(6665L));

            assertThat(f.rig.gpu.stats().rowsRead() - before).isLessThan(ROWS / 2);
            assertThat(f.strategy("Top")).contains("passed its threshold to a scan");
        }
    }

    @OnBothBackends
    void aTopFetchesItsOtherColumnsOnlyForTheWinners(BackendKind kind) {
        try (Fixture f = open(kind)) {
            Frame stored = stored(f);
            UnaryOperator<Frame> query = rows -> rows.filter(col("word").like("a%"))
                    .top(3, col("score").desc(), col("id").asc());
            assertThat(query.apply(stored).explain().block())
                    .contains(
                            "Fetch [id, time, score, real, word, day, text] by $row",
                            "Scan [id, score, word, $row]",
                            "passes its threshold");
            assertThat(shareRead(f, stored, query)).isLessThan(0.5);
            assertThat(stored.top(1000, col("id").asc()).explain().block()).doesNotContain("Fetch");
        }
    }

    @OnBothBackends
    void aSortWithALimitIsATopAlsoOverPartitions(BackendKind kind) {
        try (Fixture f = open(kind)) {
            Frame days = Frame.scan(write(f, "days", inMemory(f), sink -> sink.partitionBy("day")));
            UnaryOperator<Frame> query =
                    rows -> rows.sort(col("id").desc()).select("day", "text").limit(3);
            assertThat(shareRead(f, days, query)).isLessThan(0.4);
            assertThat(f.profile().operators())
                    .anyMatch(entry -> entry.description().startsWith("Fetch"));
        }
    }

    @OnBothBackends
    @Tag("long")
    void topsAreRightWithTiesNullsNansPartitionsAndMissingColumns(BackendKind kind) {
        try (Fixture f = open(kind)) {
            Expr isLate = col("day").ge("d3");
            write(f, "mixed/old", inMemory(f).filter(isLate.not()).drop("score"), sink -> sink);
            write(f, "mixed/new", inMemory(f).filter(isLate), sink -> sink);
            ParquetSource plain = write(f, "plain", inMemory(f), sink -> sink);
            Map<Frame, UnaryOperator<Frame>> sources = new LinkedHashMap<>();
            sources.put(Frame.scan(plain), rows -> rows);
            sources.put(
                    Frame.scan(plain.filter(ParquetFilter.gt("score", 400))),
                    rows -> rows.filter(col("score").gt(400)));
            sources.put(Frame.scan(write(f, "days", inMemory(f), sink -> sink.partitionBy("day"))), rows -> rows);
            sources.put(
                    Frame.scan(ParquetSource.of(
                                    folder.resolve("mixed/old").toString(),
                                    folder.resolve("mixed/new").toString())
                            .unionSchemas()),
                    rows -> rows.with(Expr.when(isLate, col("score"), null).as("score")));
            Expr[] columns = SCHEMA.getFields().stream()
                    .map(field -> col(field.getName()))
                    .toArray(Expr[]::new);
            Random random = new Random(2);
            sources.forEach((stored, model) -> {
                for (Expr key : List.of(
                        col("time"),
                        col("score"),
                        col("real"),
                        col("word"),
                        col("day"),
                        col("id").mod(9),
                        lit(1))) {
                    for (int variant = 0; variant < 4; variant++) {
                        SortKey direction = variant % 2 == 0 ? key.asc() : key.desc();
                        SortKey first = variant < 2 ? direction : direction.nullsFirst();
                        int limit = 1 + random.nextInt(random.nextInt(4) == 0 ? 700 : 20);
                        Expr condition = List.of(
                                        lit(true),
                                        col("id").mod(400).eq(3),
                                        col("word").like("z%"))
                                .get(random.nextInt(3));
                        // Rows that tie may be any, so without a second key only the first can be compared.
                        UnaryOperator<Frame> query = random.nextInt(3) > 0
                                ? rows -> rows.select(columns)
                                        .filter(condition)
                                        .top(limit, first, col("id").asc())
                                : rows ->
                                        rows.filter(condition).top(limit, first).select(key.as("key"));
                        assertThat(f.rows(query.apply(stored)))
                                .as(() -> query.apply(stored).explain().block())
                                .isEqualTo(f.rows(query.apply(model.apply(inMemory(f)))));
                    }
                }
            });
        }
    }

    @OnBothBackends
    void aSampleThinsALargeTableWithoutLosingTiesOrNulls(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Expr n = col("n");
            Frame rows = f.numbers(100_000, 100_000)
                    .select(
                            n,
                            Expr.when(n.mod(30_000).ne(1), n.times(7919).mod(25_000), null)
                                    .as("key"));
            for (SortKey key : List.of(
                    col("key").asc(), col("key").desc(), col("key").desc().nullsFirst())) {
                assertThat(f.rows(rows.top(10, key, n.desc())))
                        .isEqualTo(f.rows(rows.sort(key, n.desc())).subList(0, 10));
            }
        }
    }

    @OnBothBackends
    void aRareFilterHasOtherColumnsReadOnlyWhereRowsSurvive(BackendKind kind) {
        try (Fixture f = open(kind)) {
            assertThat(shareRead(
                            f,
                            stored(f),
                            rows -> rows.filter(col("id").mod(7000).eq(4321))))
                    .isLessThan(0.4);
            assertThat(f.strategy("Filter")).contains("let a scan skip other columns");
        }
    }

    @OnBothBackends
    void aFilterThatLeavesRowsEverywhereCostsOnlyAFewTrials(BackendKind kind) {
        try (Fixture f = open(kind)) {
            assertThat(shareRead(
                            f, stored(f), rows -> rows.filter(col("id").mod(10).eq(3))))
                    .isBetween(1.0, 1.02);
            assertThat(f.strategy("Filter")).isEqualTo("left too many pages for a scan to skip");
        }
    }

    @OnBothBackends
    void filtersKeepTheirRowsAndOrderWhereSurvivorsComeAndGo(BackendKind kind) {
        try (Fixture f = open(kind)) {
            Frame stored = stored(f);
            for (int period : new int[] {150, 700, 2500, 6000}) {
                Expr condition =
                        col("time").mod(period).lt(period / 5).or(col("time").isNull());
                assertThat(f.rows(stored.filter(condition)))
                        .isEqualTo(f.rows(inMemory(f).filter(condition)));
            }
        }
    }

    @OnBothBackends
    void aProbeScanReadsOtherColumnsOnlyWhereKeysMatch(BackendKind kind) {
        try (Fixture f = open(kind)) {
            Frame stored = stored(f);
            Frame keys = f.column(INT64, 4321L, null, 11_321L, 4321L, -1L);
            for (JoinType type : List.of(JoinType.INNER, JoinType.SEMI, JoinType.RIGHT)) {
                assertThat(shareRead(f, stored, rows -> {
                            Frame joined = rows.join(keys, type, on("id", "x"));
                            return type == JoinType.RIGHT
                                    ? joined.sort(col("x").asc())
                                    : joined.sort(col("id").asc());
                        }))
                        .isLessThan(0.4);
                assertThat(f.strategy("Join")).contains("let a scan skip other columns");
            }
            assertThat(shareRead(
                            f,
                            stored,
                            rows -> rows.join(keys, JoinType.ANTI, on("id", "x"))
                                    .sort(col("id").asc())))
                    .isEqualTo(1);
        }
    }

    @OnBothBackends
    void aDictionaryWithoutAMatchSkipsItsRowGroup(BackendKind kind) {
        try (Fixture f = open(kind)) {
            Frame stored = stored(f);
            Expr word = col("word");
            for (Expr condition : List.of(
                    word.like("%fähre%"),
                    word.matches("f.hre-[0-9]+$"),
                    word.length().gt(5))) {
                long before = skippedByDictionaries(f);
                assertThat(f.rows(stored.filter(condition).aggregate(count("text"))))
                        .containsExactly(row(5L));
                assertThat(skippedByDictionaries(f) - before).isEqualTo(ROWS - 5 * ROWS_IN_FILE);
            }
            Expr withNulls = word.like("%fähre%").or(word.isNull());
            assertThat(f.rows(stored.filter(withNulls).select(word)))
                    .isEqualTo(f.rows(inMemory(f).filter(withNulls).select(word)));
        }
    }

    private static long skippedByDictionaries(Fixture f) {
        return Internals.engine(f.rig.gpu).counters().get(Counter.ROWS_SKIPPED_BY_DICTIONARY);
    }

    @OnBothBackends
    void stoppingEarlyLeavesNothingBehind(BackendKind kind) {
        try (Fixture f = open(kind)) {
            Frame stored = stored(f);
            Frame keys = f.numbers(30, 30).select(col("n").times(601).as("x"));
            for (int i = 0; i < 10; i++) {
                assertThat(f.rows(stored.filter(col("id").mod(1500).eq(i)).limit(2)))
                        .hasSize(2);
                assertThat(f.rows(
                                stored.join(keys, JoinType.INNER, on("id", "x")).limit(1 + i)))
                        .hasSize(1 + i);
                stored.top(5, col("score").asc())
                        .toFlux(f.rig.gpu)
                        .take(Duration.ofMillis(2L * i))
                        .doOnNext(GpuTable::close)
                        .blockLast();
            }
        }
    }
}
