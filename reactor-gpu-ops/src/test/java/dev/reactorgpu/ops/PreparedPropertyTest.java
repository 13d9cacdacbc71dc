package dev.reactorgpu.ops;

import static dev.reactorgpu.ArrowTypes.BOOL;
import static dev.reactorgpu.ArrowTypes.DATE;
import static dev.reactorgpu.ArrowTypes.FLOAT64;
import static dev.reactorgpu.ArrowTypes.INT32;
import static dev.reactorgpu.ArrowTypes.INT64;
import static dev.reactorgpu.ArrowTypes.STRING;
import static dev.reactorgpu.ArrowTypes.decimal;
import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.max;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.coalesce;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.testing.OnBothBackends;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;

/** A prepared frame gives the columns, rows and errors of the same frame with literals, whichever values came before. */
class PreparedPropertyTest {
    private static final int RUNS = 10;
    private static final LocalDate DAY = LocalDate.of(2024, 1, 1);
    private static final List<String> WORDS = List.of("", "ash", "beech", "cedar", "12", "élm");
    private static final Schema COLUMNS = schema(
            field("id", INT64),
            field("n", INT32),
            field("price", decimal(9, 2)),
            field("x", FLOAT64),
            field("word", STRING),
            field("day", DATE));

    /** The values lie on both sides of each line that planning draws: null, digits, sign, overflow and exact narrowing. */
    private record Declared(ArrowType type, List<Object> values) {}

    private static final Declared WHOLE =
            new Declared(INT64, row(null, -3L, 0L, 1L, 2L, 3L, 5L, 7L, 12L, 19L, 250L, 5_000_000_000L, Long.MAX_VALUE));
    private static final Declared MONEY = new Declared(
            decimal(12, 3),
            row(null, BigDecimal.ZERO, new BigDecimal("2.5"), new BigDecimal("7.125"), 9, new BigDecimal("-99999999")));
    private static final Map<String, Declared> PARAMETERS = Map.of(
            "a", WHOLE,
            "b", WHOLE,
            "small", new Declared(INT32, row(null, -2, 0, 1, 2, 3, 4L, Integer.MAX_VALUE)),
            "money", MONEY,
            "ratio", new Declared(FLOAT64, row(null, -0.0, 0.5, 3, 7.25, Double.NaN)),
            "text", new Declared(STRING, row(null, "", "ash", "cedar", "12", "élm", "oak")),
            "since", new Declared(DATE, row(null, DAY, DAY.plusDays(9), DAY.plusDays(400))),
            "flag", new Declared(BOOL, row(null, true, false, true, false)));

    /** Draws a frame. The same seed gives the same one, whatever stands for its parameters. */
    private record Frames(Random random, Function<String, Expr> constants) {
        private Expr p(String name) {
            return constants.apply(name);
        }

        Expr condition() {
            return switch (random.nextInt(18)) {
                case 0 -> col("n").ge(p("a"));
                case 1 -> col("id").between(p("a"), p("b").plus(20));
                case 2 -> col("n").in(p("a"), 3, p("b"), p("small"));
                case 3 -> col("word").in(p("text"), "beech").not();
                case 4 -> p("text").isNull().or(col("word").eq(p("text")));
                case 5 -> col("price").lt(p("money"));
                case 6 -> col("price").gt(p("a"));
                case 7 -> col("x").le(p("ratio"));
                case 8 -> col("day").ge(p("since").plusDays(p("small")));
                case 9 -> p("flag");
                case 10 -> p("a").lt(p("b"));
                case 11 -> col("word").substring(p("small"), p("a")).ne("sh");
                case 12 -> col("n").eqNullSafe(p("small"));
                case 13 -> number().gt(4);
                case 14 -> col("word").padLeft(p("small").mod(9), p("text")).gt("b");
                case 15 -> Expr.list(col("n"), p("small")).hasElement(p("a"));
                case 16 -> condition().and(condition());
                default -> condition().or(condition());
            };
        }

        Expr number() {
            return switch (random.nextInt(11)) {
                case 0 -> col("n").plus(p("a"));
                case 1 -> col("price").times(p("a"));
                case 2 -> col("price").times(lit(1).minus(p("money")));
                case 3 -> col("id").div(p("small"));
                case 4 -> p("a").times(p("b"));
                case 5 -> coalesce(col("n"), p("small"));
                case 6 -> when(condition(), p("b"), col("price"));
                case 7 -> p("text").tryCast(INT64);
                case 8 -> when(col("id").lt(p("a")), p("text").cast(INT64), 0);
                case 9 -> p("a").plus(p("b")).isNull().cast(INT32);
                default -> p("money");
            };
        }

        Frame over(Frame rows) {
            Frame kept = rows.filter(condition());
            Frame other = rows.select(
                    col("id").as("key"), col("n").as("m"), col("day").as("then"));
            return switch (random.nextInt(11)) {
                case 0 -> kept.select(col("id"), number().as("v"), p("text"));
                case 1 -> kept.with(number().as("v")).filter(condition());
                case 2 -> kept.groupBy("word").aggregate(sum(number()), count().filter(condition()));
                case 3 -> kept.rollup(col("word"), number().as("key")).aggregate(max(p("since")));
                case 4 -> kept.join(other, JoinType.LEFT, JoinOn.on("id", "key").where(col("m").gt(p("small"))));
                case 5 ->
                    other.join(kept, JoinType.INNER, JoinOn.on("key", "id"))
                            .filter(col("key").le(p("b")));
                case 6 -> kept.union(kept.filter(condition()));
                case 7 ->
                    kept.window(
                            Window.partitionBy("word").orderBy(col("id").asc()),
                            WindowFunction.running(sum(number())).as("v"));
                case 8 ->
                    rows.filter(col("n").lt(kept.aggregate(count()).scalar().minus(p("small"))));
                case 9 ->
                    kept.asOfJoin(
                            other.filter(col("m").ne(p("small")))
                                    .select(col("key"), col("m").plus(p("b")).as("v")),
                            JoinType.LEFT,
                            AsOf.backward("id", "key"));
                default -> kept.sort(number().desc(), col("id").asc()).limit(5);
            };
        }
    }

    @OnBothBackends
    void overACacheThatIsRefreshedAndOverFiles(BackendKind kind, @TempDir Path folder) {
        compare(kind, folder, 0, 30);
    }

    @OnBothBackends
    @Tag("long")
    void forManyMoreFrames(BackendKind kind, @TempDir Path folder) {
        compare(kind, folder, 30, kind == BackendKind.GPU ? 80 : 400);
    }

    private static void compare(BackendKind kind, Path folder, int firstSeed, int endSeed) {
        try (Fixture f = Fixture.open(kind)) {
            AtomicReference<List<List<Object>>> current = new AtomicReference<>(rows(new Random(0)));
            Frame source = Frame.from(Flux.defer(() -> f.rig.tables(COLUMNS, current.get(), 1000)), COLUMNS);
            source.write(f.rig.gpu, ParquetSink.to(folder.resolve("rows"))).block();
            Frame files = Frame.scan(ParquetSource.of(folder.resolve("rows")));
            int failed = 0;
            try (FrameCache cache = source.cache(f.rig.gpu, "rows")) {
                for (int seed = firstSeed; seed < endSeed; seed++) {
                    failed += compare(f, seed % 7 == 6 ? files : cache.frame(), seed, random -> {
                        current.set(rows(random));
                        return cache;
                    });
                }
            }
            assertThat(failed).as("runs that fail").isBetween(1, (endSeed - firstSeed) * RUNS / 3);
        }
    }

    /** Returns how many runs failed. */
    private static int compare(Fixture f, Frame rows, int seed, Function<Random, FrameCache> change) {
        Set<String> used = new TreeSet<>();
        PreparedFrame prepared = new Frames(scrambled(seed), name -> {
                    used.add(name);
                    return Expr.parameter(name, PARAMETERS.get(name).type());
                })
                .over(rows)
                .prepare(f.rig.gpu);
        Random random = scrambled(~seed);
        int failed = 0;
        for (int run = 0; run < RUNS; run++) {
            if (run == RUNS - 3) {
                change.apply(random).refresh().block();
            }
            Map<String, Object> values = new HashMap<>();
            used.forEach(
                    name -> values.put(name, any(random, PARAMETERS.get(name).values())));
            Frame written = new Frames(scrambled(seed), name -> literal(name, values.get(name))).over(rows);
            Object expected = outcome(f, written.toFlux(f.rig.gpu));
            assertThat(outcome(f, prepared.toFlux(values)))
                    .as("seed %d, run %d with %s", seed, run, values)
                    .isEqualTo(expected);
            failed += expected instanceof String ? 1 : 0;
        }
        return failed;
    }

    private static Random scrambled(int seed) {
        return new Random(new Random(seed).nextLong());
    }

    /** It is spelled as the parameter is, so that the names of columns and the errors can be compared. */
    private static Expr literal(String name, Object value) {
        UnresolvedExpr type = new UnresolvedExpr.Constant(
                Literal.nullOf(ValueType.of(PARAMETERS.get(name).type())), "");
        return new Expr(new UnresolvedExpr.Call("cast", List.of(lit(value).unresolved, type), ":" + name), null);
    }

    private static Object outcome(Fixture f, Flux<GpuTable> tables) {
        AtomicReference<Schema> columns = new AtomicReference<>();
        try {
            List<List<Object>> rows = f.rig.rows(tables.doOnNext(table -> columns.set(table.schema())));
            return List.of(
                    columns.get(), rows.stream().map(List::toString).sorted().toList());
        } catch (GpuException e) {
            return e.getMessage();
        }
    }

    /** Each draw has another range of ids, so that statistics which outlived their rows would show. */
    private static List<List<Object>> rows(Random random) {
        long first = random.nextInt(3) * 15L;
        return IntStream.range(0, 40)
                .mapToObj(i -> row(
                        first + i,
                        random.nextInt(8) == 0 ? null : random.nextInt(14) - 2,
                        BigDecimal.valueOf(random.nextInt(100) * 25L, 2),
                        any(random, Arrays.asList(null, 0.0, 0.5, 4.0, Double.NaN)),
                        any(random, WORDS),
                        (int) DAY.plusDays(random.nextInt(20)).toEpochDay()))
                .toList();
    }

    private static Object any(Random random, List<?> values) {
        return values.get(random.nextInt(values.size()));
    }
}
