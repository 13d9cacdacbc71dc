package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.JoinOn.on;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class FrameTest {
    private static final Expr N = col("n");

    @TempDir
    Path folder;

    /** 100 files of 1,000 rows, in the order of n. */
    private Frame files(Fixture f) {
        f.numbers(100_000, 1000)
                .with(N.times(N).cast(STRING).as("square"), N.mod(10).as("digit"))
                .toFlux(f.rig.gpu)
                .as(ParquetSink.to(folder.resolve("numbers")).maxFileRows(1000)::write)
                .block();
        return Frame.scan(ParquetSource.of(folder.resolve("numbers")));
    }

    @OnBothBackends
    void filtersAndColumnsArePushedThroughAJoinIntoTheScans(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame scan = files(f);
            Frame plan = scan.crossJoin(scan.prefix("r_"))
                    .filter(N.eq(col("r_digit"))
                            .and(N.between(3, 4))
                            .and(col("r_n").ge(99_990)))
                    .select("n", "r_n");
            assertThat(f.rows(plan)).containsExactlyInAnyOrder(row(3L, 99_993L), row(4L, 99_994L));
            assertThat(f.rig.gpu.stats().rowsRead()).isEqualTo(2000);
            String[] plans = plan.explain().block().split("Physical plan");
            assertThat(plans[0])
                    .startsWith("Logical plan")
                    .contains("Join inner without keys", "Scan [n, square, digit]");
            assertThat(plans[1])
                    .contains(
                            "Join inner on [n] = [r_digit]",
                            "Scan [n] skipping by [(3 <= n), (n <= 4)]",
                            "Scan [n, digit] skipping by [(99990 <= n), (3 <= digit), (digit <= 4)]");
        }
    }

    @OnBothBackends
    void aLimitStopsTheScan(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 2 << 20, backend -> backend)) {
            assertThat(f.values(files(f).filter(col("square").endsWith("1")).limit(3), N))
                    .containsExactly(1L, 9L, 11L);
            assertThat(f.rig.gpu.stats().rowsRead()).isLessThan(50_000);
            Flux<GpuTable> endless = Numbers.tables(f.rig, Long.MAX_VALUE, 10);
            assertThat(Numbers.read(f.rig, endless.transform(Relational.limit(25))))
                    .isEqualTo(Numbers.upTo(25));
        }
    }

    @OnBothBackends
    void aSharedSubplanWithAUsersFunctionIsComputedOnce(BackendKind kind) {
        AtomicInteger seen = new AtomicInteger();
        ArrowFunction counting = (input, step) -> {
            seen.addAndGet(input.getRowCount());
            return input;
        };
        try (Fixture f = Fixture.open(kind)) {
            Frame shared = f.numbers(100, 10).transform(GpuFlux.map(() -> counting), Numbers.SCHEMA);
            Frame aboveMean =
                    shared.filter(N.gt(shared.aggregate(Aggregate.mean(N)).scalar()));
            assertThat(f.rows(aboveMean.union(shared.filter(N.lt(3))).aggregate(count())))
                    .containsExactly(row(53L));
            assertThat(seen).hasValue(100);
            assertThat(aboveMean.explain().block()).contains("Shared #0 is");
        }
    }

    @OnBothBackends
    void aScalarIsNullWithoutARowAndAnErrorWithTwo(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame numbers = f.numbers(2, 1);
            assertThat(f.values(numbers, numbers.limit(0).scalar())).containsExactly(null, null);
            assertThatThrownBy(() -> f.values(numbers, numbers.scalar())).hasMessageContaining("more than one row");
            assertThatThrownBy(() -> f.values(numbers, numbers.with(N.as("m")).scalar()))
                    .hasMessageContaining("must have one column, but this one has [n, m]");
        }
    }

    @OnBothBackends
    void theStrategyFollowsRealSizes(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 256 << 10, backend -> backend)) {
            Frame small = f.numbers(500, 500);
            BiFunction<Frame, Frame, String> strategy = (left, right) -> {
                f.rows(left.join(right, JoinType.INNER, on("n")).aggregate(count()));
                return f.strategy("Join");
            };
            assertThat(strategy.apply(f.numbers(20_000, 500), small)).isEqualTo("broadcast right");
            assertThat(strategy.apply(small, f.numbers(20_000, 500))).isEqualTo("broadcast left");
            assertThat(strategy.apply(f.numbers(20_000, 500), f.numbers(20_000, 500)))
                    .isEqualTo("partitioned, shuffled");
            assertThat(f.rows(f.numbers(50_000, 500).groupBy(N.mod(200)).aggregate(count())))
                    .hasSize(200);
            assertThat(f.strategy("Aggregate")).isEqualTo("merged");
        }
    }

    @OnBothBackends
    void inputsThatArePartitionedAlikeAreNotShuffledAgain(BackendKind kind) {
        try (Fixture f = Fixture.tiny(kind, 256 << 10, backend -> backend)) {
            Frame left = f.numbers(12_000, 500).repartition(20, "n");
            Frame right = f.numbers(12_000, 500).repartition(20, "n").prefix("r");
            assertThat(f.rows(left.join(right, JoinType.INNER, on("n", "rn"))
                            .groupBy("rn")
                            .aggregate(count())))
                    .hasSize(12_000)
                    .allMatch(row -> row.get(1).equals(1L));
            assertThat(f.strategy("Join")).isEqualTo("partitioned, kept the input's partitions");
            assertThat(f.strategy("Aggregate")).isEqualTo("partitioned, kept the input's partitions");
        }
    }

    @OnBothBackends
    void theProfileHasEachOperatorsFigures(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            f.rows(f.numbers(1000, 100).filter(N.lt(250)).sort(N.desc()));
            assertThat(f.profile().operators())
                    .extracting(entry -> entry.depth() + " " + entry.description() + " " + entry.rowCount())
                    .containsExactly("0 Sort by [n desc] 250", "1 Filter (n < 250) 250", "2 Input [n] 1000");
            Profile.Entry sort = f.profile().operators().get(0);
            assertThat(sort.peakBytes()).isBetween(2000L, 2100L);
            assertThat(sort.stepTime()).isPositive().isLessThan(sort.elapsed());
            assertThat(f.profile().toString()).contains("Sort by [n desc]  {in memory}");
        }
    }

    @OnBothBackends
    void eachOperatorWorksWithTransform(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Flux<GpuTable> lists = f.rig.tables(
                    schema(field("id", INT64), listOf("n", INT64)),
                    List.of(row(1L, row(4L, 2L, null)), row(2L, row()), row(3L, null), row(4L, row(2L))),
                    2);
            assertThat(f.rig.rows(lists.transform(Relational.explode("n"))))
                    .containsExactly(row(1L, 4L), row(1L, 2L), row(1L, null), row(4L, 2L));
            Flux<GpuTable> chain = Numbers.tables(f.rig, 3, 4)
                    .transform(Relational.union(Numbers.tables(f.rig, 1, 5)))
                    .transform(Relational.distinct())
                    .transform(Relational.filter(N.gt(1)))
                    .transform(Relational.join(Numbers.tables(f.rig, 1, 10), JoinType.SEMI, on("n")))
                    .transform(Relational.crossJoin(
                            Numbers.tables(f.rig, 1, 2).transform(Relational.project(N.as("copy")))))
                    .transform(Relational.project(N.mod(3).as("k"), N))
                    .transform(Relational.repartition(2, "k"))
                    .transform(Relational.aggregate(List.of("k"), sum(N).as("total")))
                    .transform(Relational.window(
                            Window.partitionBy().orderBy(col("total").desc()), WindowFunction.rank()))
                    .transform(Relational.top(2, col("total").desc()))
                    .transform(Relational.sort(col("k").desc()));
            assertThat(f.rig.rows(chain)).containsExactly(row(2L, 30L, 2L), row(0L, 36L, 1L));
            Flux<GpuTable> batches = Numbers.tables(f.rig, 4, 5).transform(Relational.rebatch(8));
            assertThat(batches.as(GpuFlux.use(tables -> tables.map(GpuTable::rowCount)))
                            .collectList()
                            .block())
                    .containsExactly(8, 8, 4);
            assertThat(Numbers.read(f.rig, batches)).isEqualTo(Numbers.upTo(20));
        }
    }

    @OnBothBackends
    void anEmptyResultStillHasItsSchema(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame none = Frame.from(Flux.empty(), Numbers.SCHEMA);
            Frame plan = none.groupBy("n").aggregate(count());
            assertThat(plan.toFlux(f.rig.gpu)
                            .as(GpuFlux.use(tables -> tables.map(GpuTable::schema)))
                            .collectList()
                            .block())
                    .containsExactly(plan.schema().block());
            assertThat(f.rows(none.aggregate(count(), sum(N), Aggregate.countDistinct(N))))
                    .containsExactly(row(0L, null, 0L));
        }
    }

    @OnBothBackends
    void aKeyOfOneNameComesOutOnceFromEitherSide(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.rows(f.column(INT32, 1L, 2L).join(f.column(INT64, 2L, 1L << 40), JoinType.FULL, on("x"))))
                    .containsExactlyInAnyOrder(row(1L), row(2L), row(1L << 40));
        }
    }

    @Test
    void mistakesAreNamed() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Frame numbers = f.numbers(2, 1).with(N.as("m"));
            Map.of(
                            numbers.join(numbers, JoinType.INNER, on("n")), "Column \"m\" is on both sides of a join",
                            numbers.join(f.column(STRING), JoinType.INNER, on("n", "x")),
                                    "the join key n = x: n is int64 and x is string",
                            numbers.rename("m", "n"), "Column \"n\" would appear twice",
                            numbers.union(f.column(STRING)),
                                    "\"m\" is only in the first frame; \"x\" is only in the second",
                            numbers.explode("n"), "Column \"n\" is int64, but only a list",
                            numbers.drop("q"), "There is no column \"q\"",
                            numbers.window(Window.partitionBy(), WindowFunction.running(Aggregate.countDistinct(N))),
                                    "countDistinct(n): an aggregate of distinct values can be a total",
                            numbers.transform(tables -> tables, Numbers.SCHEMA),
                                    "The operator in transform gave a table with other columns than expected: \"m\" is not expected",
                            Frame.from(Flux.empty()), "Frame.from(flux, schema)")
                    .forEach((frame, message) -> assertThatThrownBy(() -> f.rows(frame))
                            .isInstanceOf(GpuException.class)
                            .hasMessageContaining(message));
        }
    }

    @Test
    void allScansOfASourceSeeTheSameFiles(@TempDir Path dataset) {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Function<String, Mono<WriteResult>> write =
                    key -> ParquetSink.to(dataset.resolve(key)).write(Numbers.tables(f.rig, 1, 10));
            write.apply("k=1").then(write.apply("k=2")).block();
            Frame scan = Frame.scan(ParquetSource.of(dataset));
            Frame appending = scan.select("n")
                    .transform(tables -> tables.concatWith(write.apply("k=3").then(Mono.empty())), Numbers.SCHEMA);
            assertThat(f.rows(appending.union(scan.select("n")))).hasSize(40);
            assertThat(f.rows(scan)).hasSize(30);
        }
    }

    @Test
    void aPlanThatRewritesItsOwnFilesKeepsWhatWasAppendedMeanwhile(@TempDir Path folder) {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            ParquetSink append = ParquetSink.to(folder).mode(WriteMode.APPEND);
            append.write(Numbers.tables(f.rig, 1, 4)).block();
            Frame rewrite = Frame.scan(ParquetSource.of(folder))
                    .filter(col("n").gt(1))
                    .transform(
                            tables -> append.write(Numbers.tables(f.rig, 1, 1)).flatMapMany(appended -> tables),
                            Numbers.SCHEMA);
            append.mode(WriteMode.OVERWRITE).write(rewrite.toFlux(f.rig.gpu)).block();
            assertThat(Numbers.read(f.rig, ParquetSource.of(folder).read(f.rig.gpu)))
                    .containsExactlyInAnyOrder(0, 2, 3);
        }
    }

    @Test
    void aUnionKeepsOnlyTheMetadataThatBothSidesHave() {
        try (Fixture f = Fixture.open(BackendKind.CPU)) {
            Function<String, Frame> side = id -> f.frame(
                    schema(new Field("n", new FieldType(false, INT64, null, Map.of("unit", "m", "id", id)), List.of())),
                    List.of(row(1L)));
            assertThat(side.apply("1").union(side.apply("2")).schema().block().getFields())
                    .containsExactly(new Field("n", new FieldType(false, INT64, null, Map.of("unit", "m")), List.of()));
        }
    }
}
