package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.rapids.cudf.Table;
import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.MapOptions;
import dev.reactorgpu.SharedState;
import dev.reactorgpu.Step;
import dev.reactorgpu.cudf.CudfFunction;
import dev.reactorgpu.error.DatasetException;
import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MapGroupsTest {
    private static final long BUDGET = 128 << 10;
    private static final Schema KEYED = schema(field("n", INT64), field("k", STRING));
    private static final Schema SUMMARY = schema(field("first", INT64), field("rows", INT64), field("sum", INT64));

    /** Summarises the first column. */
    private static final ArrowFunction SUMMARISE =
            (input, step) -> Values.toArrow(SUMMARY, List.of(summary(Values.fromArrow(input))), step.allocator());

    @TempDir
    Path folder;

    private static List<Object> summary(List<List<Object>> rows) {
        var numbers = rows.stream().mapToLong(row -> (Long) row.get(0)).summaryStatistics();
        return row(numbers.getMin(), numbers.getCount(), numbers.getSum());
    }

    private static List<List<Object>> summaries(List<List<Object>> rows, Function<List<Object>, List<Object>> key) {
        return rows.stream().collect(Collectors.groupingBy(key)).values().stream()
                .map(MapGroupsTest::summary)
                .toList();
    }

    private static List<List<Object>> summaries(List<List<Object>> rows) {
        return summaries(rows, row -> row.subList(1, row.size()));
    }

    private static List<List<Object>> keyed(long count, LongFunction<Object> key) {
        return LongStream.range(0, count).mapToObj(n -> row(n, key.apply(n))).toList();
    }

    private static Frame summarised(Frame frame, String... keys) {
        return frame.groupBy(keys).mapGroups(SUMMARY, () -> SUMMARISE);
    }

    private static Fixture tiny(BackendKind kind) {
        return Fixture.tiny(kind, BUDGET, backend -> backend);
    }

    /** Most rows are in the group "hot", which does not fit the budget, and two more groups lie on each side of it. */
    private static List<List<Object>> skewed() {
        return keyed(9000, n -> n % 100 < 4 ? "abyz".substring((int) n % 100, (int) n % 100 + 1) : "hot");
    }

    @OnBothBackends
    void eachGroupComesWholeWhileSpilling(BackendKind kind) {
        Random random = new Random(3);
        List<List<Object>> rows = LongStream.range(0, 8000)
                .mapToObj(n -> row(
                        n,
                        random.nextInt(9) == 0 ? null : "x".repeat(random.nextInt(6)),
                        random.nextInt(9) == 0 ? null : (Long) (long) Math.exp(4 * random.nextDouble())))
                .toList();
        Schema columns = schema(field("n", INT64), field("k", STRING), field("j", INT64));
        try (Fixture f = tiny(kind)) {
            assertThat(f.rows(summarised(Frame.from(f.rig.tables(columns, rows, 200)), "k", "j")))
                    .containsExactlyInAnyOrderElementsOf(summaries(rows));
            assertThat(f.profile().operators()).anyMatch(operator -> operator.spilledBytes() > 0);
        }
    }

    @OnBothBackends
    void nansAreOneGroupAndSoAreZerosAndNulls(BackendKind kind) {
        List<Double> keys = Arrays.asList(0.0, -0.0, Double.NaN, Double.longBitsToDouble(-1L), null, null, 1.0);
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.frame(schema(field("n", INT64), field("k", FLOAT64)), keyed(7, n -> keys.get((int) n)));

            assertThat(f.rows(summarised(frame, "k")))
                    .containsExactlyInAnyOrder(row(0L, 2L, 1L), row(2L, 2L, 5L), row(4L, 2L, 9L), row(6L, 1L, 6L));
            assertThat(f.rows(summarised(frame.limit(0), "k"))).isEmpty();
        }
    }

    @OnBothBackends
    void theFunctionGetsAllColumnsAndComputedKeysAndMayGiveNoRows(BackendKind kind) {
        Schema columns = schema(field("n", INT64), Fields.listOf("v", INT64));
        Schema withKey = schema(field("n", INT64), Fields.listOf("v", INT64), field("third", INT64));
        ArrowFunction evenGroups = (input, step) -> {
            input.setRowCount((Long) input.getVector("third").getObject(0) % 2 == 0 ? input.getRowCount() : 0);
            return input;
        };
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.frame(columns, keyed(300, n -> List.of(n, -n)))
                    .groupBy(col("n").div(3).as("third"))
                    .mapGroups(withKey, () -> evenGroups);

            assertThat(f.rows(frame))
                    .containsExactlyInAnyOrderElementsOf(LongStream.range(0, 300)
                            .filter(n -> n / 3 % 2 == 0)
                            .mapToObj(n -> row(n, List.of(n, -n), n / 3))
                            .toList());
        }
    }

    @Test
    void aCudfFunctionMayShareTheColumnsOfItsGroup() {
        CudfFunction same = (input, step) -> new Table(input.getColumn(0), input.getColumn(1));
        List<List<Object>> rows = keyed(3000, n -> "k" + n % 700);
        try (Fixture f = Fixture.open(BackendKind.GPU)) {
            assertThat(f.rows(f.frame(KEYED, rows).groupBy("k").mapGroups(KEYED, () -> same)))
                    .containsExactlyInAnyOrderElementsOf(rows);
        }
    }

    @OnBothBackends
    void groupsOfOneTableRunSideBySideAndShareTheirState(BackendKind kind) {
        CountDownLatch started = new CountDownLatch(4);
        AtomicInteger loads = new AtomicInteger();
        SharedState state = SharedState.of(8, target -> loads.incrementAndGet());
        ArrowFunction meeting = (input, step) -> {
            started.countDown();
            assertThat(started.await(20, TimeUnit.SECONDS)).isTrue();
            assertThat(step.address(state)).isNotZero();
            return SUMMARISE.apply(input, step);
        };
        try (Fixture f = Fixture.open(kind)) {
            Frame frame = f.frame(KEYED, keyed(40, n -> "k" + n % 4))
                    .groupBy("k")
                    .mapGroups(SUMMARY, () -> meeting, MapOptions.defaults().sharing(state));

            assertThat(f.rows(frame)).hasSize(4);
            assertThat(loads).hasValue(1);
        }
    }

    @OnBothBackends
    void tinyGroupsShareTheirStepsAndTheirTables(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            AtomicInteger tables = new AtomicInteger();
            Frame frame = summarised(f.numbers(2000, 1000), "n");

            assertThat(f.rig.rows(frame.toFlux(f.rig.gpu).doOnNext(table -> tables.incrementAndGet())))
                    .containsExactlyElementsOf(LongStream.range(0, 2000)
                            .mapToObj(n -> row(n, 1L, n))
                            .toList());
            assertThat(tables).hasValueLessThan(40);
        }
    }

    @OnBothBackends
    void aGroupThatCannotFitIsAnErrorThatNamesItsKey(BackendKind kind) {
        ArrowFunction neverHot = (input, step) -> {
            assertThat(input.getVector("k").getObject(0).toString()).isNotEqualTo("hot");
            return input;
        };
        try (Fixture f = tiny(kind)) {
            Frame.Grouped groups =
                    Frame.from(f.rig.tables(KEYED, skewed(), 300)).groupBy("k");

            assertThatThrownBy(() -> f.rows(groups.mapGroups(KEYED, () -> neverHot)))
                    .isInstanceOf(DeviceMemoryException.class)
                    .hasMessageContainingAll("k = 'hot'", "inPieces()");
            assertThatThrownBy(() -> f.rows(groups.mapGroups(
                            KEYED,
                            () -> neverHot,
                            MapOptions.defaults().inPieces().scratch((bytes, rows) -> Long.MAX_VALUE))))
                    .isInstanceOf(DeviceMemoryException.class)
                    .hasMessageContainingAll("k = 'a'", "none of its rows");
        }
    }

    @OnBothBackends
    void aCallThatRunsOutOfMemoryNamesItsKeyAndNeverGetsHalfAGroup(BackendKind kind) {
        ArrowFunction greedy = (input, step) -> {
            assertThat(input.getRowCount()).isEqualTo(10);
            if (input.getVector("k").isNull(0)) {
                step.scratch(3L << 30);
            }
            return input;
        };
        try (Fixture f = Fixture.open(kind)) {
            Frame.Grouped groups =
                    f.frame(KEYED, keyed(20, n -> n < 10 ? "a" : null)).groupBy("k");
            for (MapOptions options :
                    List.of(MapOptions.defaults(), MapOptions.defaults().retryable())) {
                assertThatThrownBy(() -> f.rows(groups.mapGroups(KEYED, () -> greedy, options)))
                        .isInstanceOf(DeviceMemoryException.class)
                        .hasMessageStartingWith("The group with k = null does not fit");
            }
        }
    }

    /** Keeps a group's rows from one piece to the next. */
    private static final class Collecting implements ArrowFunction {
        private final List<List<Object>> rows = new ArrayList<>();
        private final AtomicInteger open;

        Collecting(AtomicInteger open) {
            this.open = open;
            open.incrementAndGet();
        }

        @Override
        public VectorSchemaRoot apply(VectorSchemaRoot input, Step step) {
            assertThat(step.startsGroup()).isEqualTo(rows.isEmpty());
            assertThat(input.getRowCount()).isPositive();
            rows.addAll(Values.fromArrow(input));
            List<List<Object>> result = step.endsGroup() ? List.of(summary(rows)) : List.of();
            if (step.endsGroup()) {
                rows.clear();
            }
            return Values.toArrow(SUMMARY, result, step.allocator());
        }

        @Override
        public void close() {
            open.decrementAndGet();
        }
    }

    @OnBothBackends
    void thePiecesOfAGroupGoToOneInstanceInOrder(BackendKind kind) {
        List<List<Object>> rows = keyed(9000, n -> n % 10 == 0 ? "k" + n % 70 : "k" + n % 3 + "hot");
        AtomicInteger open = new AtomicInteger();
        MapOptions pieces = MapOptions.defaults().inPieces();
        try (Fixture f = tiny(kind)) {
            Frame.Grouped groups = Frame.from(f.rig.tables(KEYED, rows, 300)).groupBy("k");
            for (MapOptions options : List.of(pieces, pieces.unordered().scratch((bytes, count) -> 1000 * count))) {
                assertThat(f.rows(groups.mapGroups(SUMMARY, () -> new Collecting(open), options)))
                        .containsExactlyInAnyOrderElementsOf(summaries(rows));
                assertThat(f.strategy("Function")).contains("in pieces");
                assertThat(open).hasValue(0);
            }
        }
    }

    @OnBothBackends
    void aFunctionThatThrowsOrGivesOtherColumnsEndsThePlanAndLeaksNothing(BackendKind kind) {
        ArrowFunction failing = (input, step) -> {
            if (input.getVector("n").getObject(0).equals(130L)) {
                throw new IllegalStateException("no luck");
            }
            return SUMMARISE.apply(input, step);
        };
        try (Fixture f = Fixture.open(kind)) {
            Frame.Grouped groups = f.numbers(400, 100).groupBy("n");

            assertThatThrownBy(() -> f.rows(groups.mapGroups(SUMMARY, () -> failing)))
                    .hasMessage("no luck");
            assertThatThrownBy(() -> f.rows(groups.mapGroups(KEYED, () -> SUMMARISE)))
                    .isInstanceOf(GpuException.class)
                    .hasMessageContaining(
                            "The function in mapGroups gave a table with other columns than expected: \"first\" is not expected");
        }
    }

    @Test
    void keysAreChecked() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame frame = f.frame(schema(Fields.listOf("v", INT64)), List.of(Collections.singletonList(null)));

            assertThatThrownBy(() -> summarised(frame)).hasMessageContaining("at least one key");
            assertThatThrownBy(() -> f.rows(summarised(frame, "w"))).hasMessageContaining("no column \"w\"");
            assertThatThrownBy(() -> f.rows(summarised(frame, "v"))).hasMessageContaining("cannot be a key");
        }
    }

    private ParquetSource write(Schema columns, List<List<Object>> rows, String path, String... keys) {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            ParquetSink sink = ParquetSink.to(folder.resolve(path)).maxFileRows(400);
            (keys.length == 0 ? sink : sink.partitionBy(keys))
                    .write(f.rig.tables(columns, rows, 400))
                    .block();
        }
        return ParquetSource.of(folder);
    }

    @OnBothBackends
    void aDatasetThatIsPartitionedByTheKeysIsNotSortedAndOnlyAFewGroupsAreHeld(BackendKind kind) {
        List<List<Object>> rows = keyed(48_000, n -> n < 600 ? null : (Long) (n / 600));
        Frame frame = Frame.scan(write(schema(field("n", INT64), field("k", INT64)), rows, "", "k")
                        .unordered())
                .filter(col("n").ge(5))
                .rename("k", "key");
        try (Fixture f = Fixture.tiny(kind, 2 * BUDGET, backend -> backend)) {
            assertThat(summarised(frame, "key").explain().block())
                    .contains("as the source has them")
                    .doesNotContain("Sort");
            assertThat(f.rows(summarised(frame, "key")))
                    .containsExactlyInAnyOrderElementsOf(summaries(rows.subList(5, rows.size())));
            assertThat(f.profile().operators())
                    .allSatisfy(operator -> assertThat(operator.peakBytes()).isLessThan(16L * rows.size() / 2));
        }
    }

    @Test
    void anyOfThePartitionColumnsNeedNoSortAndOtherKeysDo() {
        List<List<Object>> rows = LongStream.range(0, 60)
                .mapToObj(n -> row(n, n % 3, "k" + n % 4))
                .toList();
        Frame frame =
                Frame.scan(write(schema(field("n", INT64), field("j", INT64), field("k", STRING)), rows, "", "j", "k"));
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            assertThat(f.rows(summarised(frame, "k")))
                    .containsExactlyInAnyOrderElementsOf(summaries(rows, row -> row.subList(2, 3)));
            assertThat(f.profile().toString()).doesNotContain("Sort");
            assertThat(f.rows(summarised(frame, "k", "n"))).hasSize(60);
            assertThat(f.profile().toString()).contains("Sort");
            assertThat(f.rows(summarised(frame.with(col("j").mod(2).as("j")), "j")))
                    .hasSize(2);
            assertThat(f.rows(summarised(frame.union(frame), "j"))).hasSize(3);
        }
    }

    @Test
    void foldersThatSpellOneValueInSeveralWaysAreOneGroup() {
        Schema plain = schema(field("n", INT64));
        write(plain, List.of(row(1L)), "k=01");
        write(plain, List.of(row(2L)), "k=02");
        ParquetSource source = write(plain, List.of(row(4L)), "k=1");
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            assertThat(f.rows(summarised(Frame.scan(source.partitionType("k", INT64)), "k")))
                    .containsExactlyInAnyOrder(row(1L, 2L, 5L), row(2L, 1L, 2L));
            assertThat(f.profile().toString()).doesNotContain("Sort");
        }
    }

    @Test
    void foldersAreNotTrustedWhereFilesStoreTheKey() {
        write(KEYED, List.of(row(1L, "a"), row(2L, "b"), row(4L, "a")), "k=b");
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            assertThat(f.rows(summarised(Frame.scan(ParquetSource.of(folder)), "k")))
                    .containsExactlyInAnyOrder(row(1L, 2L, 5L), row(2L, 1L, 2L));
        }
        ParquetSource mixed = write(schema(field("n", INT64)), List.of(row(8L)), "k=a");
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            assertThatThrownBy(() -> f.rows(summarised(Frame.scan(mixed), "k")))
                    .isInstanceOf(DatasetException.class)
                    .hasMessageContainingAll("\"k\" is stored in", "unionSchemas()");
            assertThat(f.rows(summarised(Frame.scan(mixed.unionSchemas()), "k")))
                    .containsExactlyInAnyOrder(row(1L, 3L, 13L), row(2L, 1L, 2L));
        }
    }
}
