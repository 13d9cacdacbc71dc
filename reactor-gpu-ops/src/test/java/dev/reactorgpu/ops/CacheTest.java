package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.CacheStats;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** What queries over a cache give, and how little of it they read. {@link CacheLifecycleTest} has loads and errors. */
class CacheTest {
    /** It makes about ten segments of the orders. */
    private static final long SMALL = 512 * 1024;

    private static final int ORDERS = 6000;
    private static final String KEPT = "used a kept index";
    private static final Schema ORDER = schema(
            field("id", INT64), field("other", INT64), field("shop", STRING), field("price", Types.decimal(15, 2)));

    /** The ids ascend, and "other" has the same numbers in another order. */
    private static List<Object> order(long id) {
        return row(id, id * 7 % ORDERS, id % 11 == 0 ? null : "the shop " + id % 5, BigDecimal.valueOf(id % 200, 2));
    }

    private static List<List<Object>> orders(long from, long to) {
        return LongStream.range(from, to).mapToObj(CacheTest::order).toList();
    }

    private static FrameCache cacheOrders(Fixture f, int count) {
        return cache(f, ORDER, orders(0, count));
    }

    private static FrameCache cache(Fixture f, Schema schema, List<List<Object>> rows) {
        return Frame.from(f.rig.tables(schema, rows, 50), schema).cache(f.rig.gpu, "rows");
    }

    private static Fixture small(BackendKind kind) {
        return Fixture.tiny(kind, SMALL, backend -> backend);
    }

    /** The rows that the latest run took from caches. */
    private static long scanned(Fixture f) {
        return f.profile().operators().stream()
                .filter(entry -> entry.description().startsWith("Cache"))
                .mapToLong(Profile.Entry::rowCount)
                .sum();
    }

    @OnBothBackends
    void rowsKeepTheirOrderAndNeedLessRoom(BackendKind kind) {
        try (Fixture f = small(kind);
                FrameCache cache = cacheOrders(f, ORDERS)) {
            assertThat(f.rows(cache.frame())).isEqualTo(orders(0, ORDERS));
            assertThat(cache.frame().schema().block()).isEqualTo(ORDER);
            assertThat(f.rows(cache.frame().offset(2990).limit(900))).isEqualTo(orders(2990, 3890));
            assertThat(f.rows(cache.frame().limit(0))).isEmpty();
            assertThat(f.rows(cache.frame().aggregate(count()))).containsExactly(row((long) ORDERS));
            assertThat(f.rows(cache.frame()
                            .select(col("shop").as("a"), col("id"), col("shop"))
                            .limit(2)))
                    .containsExactly(row(null, 0L, null), row("the shop 1", 1L, "the shop 1"));
            CacheStats stats = f.rig.gpu.caches().get(0);
            assertThat(stats.rowCount()).isEqualTo(ORDERS);
            // Two bytes for each id, one each for the shop and the price, and a little for dictionaries and nulls.
            assertThat(stats.storedBytes()).isBetween(6L * ORDERS, 9L * ORDERS);
            assertThat(stats.plainBytes()).isGreaterThan(36L * ORDERS);
        }
    }

    @OnBothBackends
    void everyScalarTypeComesBackAsItWas(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            for (ArrowType type : RandomTables.SCALARS) {
                Schema schema = schema(field("x", type));
                List<List<Object>> rows = new RandomTables(1).rows(schema, 120);
                List<Object> some = rows.stream()
                        .filter(row -> row.get(0) != null)
                        .findFirst()
                        .orElse(rows.get(0));
                for (List<List<Object>> values : List.of(
                        rows, List.of(some, row((Object) null), some, some), List.of(row((Object) null), row((Object)
                                null)))) {
                    try (FrameCache cache = cache(f, schema, values)) {
                        assertThat(f.rows(cache.frame())).as("%s", type).isEqualTo(values);
                        assertThat(f.rows(cache.frame().filter(col("x").isNotNull())))
                                .as("values of %s", type)
                                .isEqualTo(values.stream()
                                        .filter(row -> row.get(0) != null)
                                        .toList());
                    }
                }
            }
        }
    }

    @OnBothBackends
    void nestedColumnsAreScannedFilteredAndFetched(BackendKind kind) {
        try (Fixture f = small(kind)) {
            for (int seed = 0; seed < 15; seed++) {
                NumberedRows numbered = NumberedRows.of(seed, 200);
                Schema schema = numbered.schema();
                List<List<Object>> rows = numbered.rows();
                try (FrameCache cache = cache(f, schema, rows)) {
                    assertThat(f.rows(cache.frame())).as("%s", schema).isEqualTo(rows);
                    assertThat(f.rows(cache.frame().filter(col("n").ge(170)))).isEqualTo(rows.subList(170, 200));
                    assertThat(f.rows(cache.frame().top(2, col("n").desc())))
                            .containsExactly(rows.get(199), rows.get(198));
                }
            }
        }
    }

    @OnBothBackends
    void integersSurviveAtTheEdgesOfEveryWidth(BackendKind kind) {
        List<Long> spreads = List.of(0L, 255L, 256L, 65_535L, 65_536L, (1L << 32) - 1, 1L << 32, Long.MAX_VALUE);
        try (Fixture f = Fixture.open(kind)) {
            for (long spread : spreads) {
                for (long least : List.of(Long.MIN_VALUE, -1L, Long.MAX_VALUE - spread)) {
                    assertEndsSurvive(f, INT64, least, least + spread);
                    assertEndsSurvive(
                            f,
                            Types.decimal(38, 2),
                            BigDecimal.valueOf(least, 2),
                            BigDecimal.valueOf(least + spread, 2));
                }
            }
            assertEndsSurvive(f, INT64, Long.MIN_VALUE, Long.MAX_VALUE);
            assertEndsSurvive(f, INT32, (long) Integer.MIN_VALUE, (long) Integer.MAX_VALUE);
            assertEndsSurvive(f, INT32, Integer.MAX_VALUE - 3L, (long) Integer.MAX_VALUE);
            BigDecimal edge = BigDecimal.valueOf(Long.MAX_VALUE);
            assertEndsSurvive(f, Types.decimal(38, 0), BigDecimal.valueOf(Long.MIN_VALUE), edge);
            assertEndsSurvive(f, Types.decimal(38, 0), edge, edge.add(BigDecimal.ONE));
        }
    }

    private static void assertEndsSurvive(Fixture f, ArrowType type, Object least, Object greatest) {
        List<List<Object>> rows = List.of(row(greatest), row((Object) null), row(least));
        try (FrameCache cache = cache(f, schema(field("x", type)), rows)) {
            Frame frame = cache.frame();
            long matches = least.equals(greatest) ? 4 : 2;
            assertThat(f.rows(frame)).isEqualTo(rows);
            assertThat(f.rows(frame.filter(col("x").ge(greatest)))).containsOnly(row(greatest));
            assertThat(f.rows(frame.groupBy("x").aggregate(count()).select("x")))
                    .hasSameElementsAs(rows);
            assertThat(f.rows(frame.join(frame, JoinType.INNER, JoinOn.on("x")).aggregate(count())))
                    .as("pairs of %s and %s", least, greatest)
                    .containsExactly(row(matches));
        }
    }

    @OnBothBackends
    void unsignedIntegersAboveTheSignBitAreStillLarge(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            for (int bits : List.of(8, 16, 32, 64)) {
                for (List<List<Object>> rows : List.of(List.of(row(-1L), row(-2L)), List.of(row(-1L), row(1L)))) {
                    Schema schema = schema(field("x", new ArrowType.Int(bits, false)));
                    try (FrameCache cache = cache(f, schema, rows)) {
                        assertSameAsUncached(
                                f,
                                cache,
                                f.frame(schema, rows),
                                List.of(
                                        frame -> frame,
                                        frame -> frame.filter(col("x").gt(100)),
                                        frame -> frame.top(1, col("x").desc())));
                    }
                }
            }
        }
    }

    private static void assertSameAsUncached(
            Fixture f, FrameCache cache, Frame source, List<UnaryOperator<Frame>> queries) {
        for (UnaryOperator<Frame> query : queries) {
            assertThat(f.rows(query.apply(cache.frame())))
                    .as("%s", f.profile())
                    .isNotEmpty()
                    .isEqualTo(f.rows(query.apply(source)));
        }
    }

    @OnBothBackends
    void noSegmentIsSkippedForItsNaNsOrItsZeros(BackendKind kind) {
        List<Double> special = Arrays.asList(Double.NaN, -0.0, 0.0, Double.POSITIVE_INFINITY, null, -1.5);
        Schema schema = schema(field("n", INT64), field("x", FLOAT64));
        List<List<Object>> rows = LongStream.range(0, 3000)
                .mapToObj(n -> row(n, n == 2900 ? special.get(0) : special.get((int) n / 500)))
                .toList();
        try (Fixture f = Fixture.tiny(kind, SMALL / 8, backend -> backend);
                FrameCache cache = cache(f, schema, rows)) {
            Expr x = col("x");
            List<UnaryOperator<Frame>> queries = new ArrayList<>();
            for (Expr condition :
                    List.of(x.gt(1e300), x.eq(Double.NaN), x.eq(0.0), x.le(-0.0), x.ne(-1.5), x.isNull())) {
                queries.add(frame -> frame.filter(condition));
            }
            queries.add(frame -> frame.top(3, x.desc(), col("n").desc()));
            queries.add(frame -> frame.top(3, x.asc(), col("n").desc()));
            assertSameAsUncached(f, cache, Frame.from(f.rig.tables(schema, rows, 50)), queries);
        }
    }

    @OnBothBackends
    void textThatIsNotUtf8KeepsItsBytes(BackendKind kind) {
        List<String> bytes = Arrays.asList("ff", "fe", "c3", "61", null, "", "efbfbd", "f09f9880");
        List<String> texts =
                IntStream.range(0, 64).mapToObj(i -> bytes.get(i % 8)).toList();
        try (Fixture f = Fixture.open(kind)) {
            Frame source = Frame.from(Flux.defer(() -> Flux.just(text(f, texts))));
            try (FrameCache cache = source.cache(f.rig.gpu, "text")) {
                assertThat(cache.frame()
                                .toFlux(f.rig.gpu)
                                .as(GpuFlux.use(tables -> tables.concatMapIterable(table -> hex(f, table))))
                                .collectList()
                                .block())
                        .isEqualTo(texts.stream().map(String::valueOf).toList());
                assertSameAsUncached(
                        f,
                        cache,
                        source,
                        List.of(
                                frame -> frame.filter(col("x").ge("\uD83D\uDE00")),
                                frame -> frame.filter(col("x").eq("\uFFFD")),
                                frame -> frame.distinct().aggregate(count())));
            }
        }
    }

    private static GpuTable text(Fixture f, List<String> hex) {
        try (VectorSchemaRoot root = VectorSchemaRoot.create(schema(field("x", STRING)), f.rig.allocator)) {
            for (int row = 0; row < hex.size(); row++) {
                if (hex.get(row) != null) {
                    ((VarCharVector) root.getVector(0))
                            .setSafe(row, HexFormat.of().parseHex(hex.get(row)));
                }
            }
            root.setRowCount(hex.size());
            return f.rig.gpu.fromArrow(root);
        }
    }

    private static List<String> hex(Fixture f, GpuTable table) {
        try (table;
                VectorSchemaRoot root = table.toArrow(f.rig.allocator)) {
            VarCharVector text = (VarCharVector) root.getVector(0);
            return IntStream.range(0, root.getRowCount())
                    .mapToObj(row -> text.isNull(row) ? "null" : HexFormat.of().formatHex(text.get(row)))
                    .toList();
        }
    }

    @OnBothBackends
    void anEntryOfADictionaryFailsOnlyIfOneOfItsRowsIsReached(BackendKind kind) {
        Schema schema = schema(field("n", INT64), field("x", STRING));
        List<List<Object>> rows = LongStream.range(0, 40)
                .mapToObj(n -> row(n, n % 2 == 0 ? "7" : "seven"))
                .toList();
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = cache(f, schema, rows)) {
            Expr isSeven = col("x").cast(INT64).eq(7);
            assertThat(f.rows(cache.frame().filter(col("n").mod(2).eq(0)).filter(isSeven)))
                    .hasSize(20);
            assertThatThrownBy(() -> f.rows(cache.frame().filter(isSeven))).hasMessageContaining("cast");
        }
    }

    @OnBothBackends
    void aCacheWithoutRowsHasItsColumns(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            for (Frame none : List.of(
                    Frame.from(Flux.empty(), ORDER),
                    f.frame(ORDER, List.of()),
                    f.frame(ORDER, orders(0, 9)).filter(col("id").lt(0)))) {
                try (FrameCache cache = none.cache(f.rig.gpu, "none")) {
                    Frame frame = cache.frame();
                    assertThat(frame.schema().block()).isEqualTo(ORDER);
                    assertThat(f.rows(frame.top(1, col("id").asc()))).isEmpty();
                    assertThat(f.rows(frame.aggregate(count(), sum("id")))).containsExactly(row(0L, null));
                    assertThat(f.rows(f.numbers(2, 2).join(frame, JoinType.ANTI, JoinOn.on("n", "id"))))
                            .containsExactlyInAnyOrder(row(0L), row(1L));
                }
            }
        }
    }

    @OnBothBackends
    void aColumnThatCannotBeNullStaysSo(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = f.numbers(10, 5).cache(f.rig.gpu, "numbers")) {
            assertThat(cache.frame().schema().block().getFields()).noneMatch(Field::isNullable);
        }
    }

    @OnBothBackends
    void conditionsSkipSegments(BackendKind kind) {
        try (Fixture f = small(kind);
                FrameCache cache = cacheOrders(f, ORDERS)) {
            Expr id = col("id");
            assertThat(f.rows(cache.frame().filter(id.ge(3000).and(id.lt(3010)))))
                    .isEqualTo(orders(3000, 3010));
            assertThat(scanned(f)).isBetween(10L, ORDERS / 3L);
            assertThat(f.rows(cache.frame().filter(id.eq(0).or(id.eq(ORDERS - 1)))))
                    .containsExactly(order(0), order(ORDERS - 1));
            assertThat(scanned(f)).isLessThan(ORDERS / 3);
            for (Expr never : List.of(
                    id.isNull(),
                    id.ge(ORDERS),
                    col("shop").gt("u"),
                    col("price").lt(0))) {
                assertThat(f.rows(cache.frame().filter(never))).isEmpty();
                assertThat(scanned(f)).as("rows scanned for %s", never).isZero();
            }
            assertThat(f.rows(cache.frame().filter(col("shop").isNull()))).hasSize(ORDERS / 11 + 1);
        }
    }

    @OnBothBackends
    void theKeysOfAJoinSkipSegments(BackendKind kind) {
        try (Fixture f = small(kind);
                FrameCache cache = cacheOrders(f, ORDERS);
                FrameCache keys = f.column(INT64, 4000L, 4001L).cache(f.rig.gpu, "keys")) {
            assertThat(f.rows(cache.frame().join(keys.frame(), JoinType.SEMI, JoinOn.on("id", "x"))))
                    .containsExactlyInAnyOrder(order(4000), order(4001));
            assertThat(scanned(f)).isBetween(4L, ORDERS / 3L);
            assertThat(f.rows(cache.frame().join(keys.frame(), JoinType.ANTI, JoinOn.on("id", "x"))))
                    .hasSize(ORDERS - 2);
        }
    }

    @OnBothBackends
    void aTopSkipsSegmentsAndFetchesItsOtherColumnsLate(BackendKind kind) {
        int count = 10 * ORDERS;
        try (Fixture f = small(kind);
                FrameCache cache = cacheOrders(f, count)) {
            assertThat(f.rows(cache.frame().top(2, col("id").desc())))
                    .containsExactly(order(count - 1), order(count - 2));
            assertThat(f.profile().toString()).contains("Fetch");
            assertThat(scanned(f)).isBetween(2L, count / 2L);
            assertThat(f.rows(
                            cache.frame().top(10, col("other").asc(), col("id").asc())))
                    .isEqualTo(LongStream.range(0, 10)
                            .mapToObj(i -> order(i * ORDERS))
                            .toList());
        }
    }

    /** Joins each number with the order that has it in this column, and returns the strategy. */
    private static String lookUp(Fixture f, Frame orders, String key, List<List<Object>> expected) {
        Frame joined = f.numbers(4 * ORDERS, ORDERS).join(orders, JoinType.INNER, JoinOn.on("n", key));
        List<List<Object>> rows = f.rows(joined);
        int position = ORDER.getFields().indexOf(ORDER.findField(key));
        assertThat(Model.spelled(rows).stream().sorted().toList())
                .isEqualTo(
                        Model.spelled(expected.stream()
                                        .map(row -> Model.beside(row(row.get(position)), row))
                                        .toList())
                                .stream()
                                .sorted()
                                .toList());
        return f.strategy("Join");
    }

    @OnBothBackends
    void anIndexIsKeptForTheSameKeysOfTheSameRowsOnly(BackendKind kind) {
        List<List<Object>> rows = new ArrayList<>(orders(0, 300));
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = cache(f, ORDER, rows)) {
            Frame orders = cache.frame();
            assertThat(lookUp(f, orders, "id", rows)).doesNotContain(KEPT);
            assertThat(lookUp(f, orders, "id", rows)).contains(KEPT);
            assertThat(lookUp(f, orders, "other", rows)).doesNotContain(KEPT);
            assertThat(lookUp(f, orders, "other", rows)).contains(KEPT);

            Frame swapped = orders.select(col("other").as("id"), col("id").as("other"), col("shop"), col("price"));
            lookUp(
                    f,
                    swapped,
                    "id",
                    rows.stream()
                            .map(r -> row(r.get(1), r.get(0), r.get(2), r.get(3)))
                            .toList());
            Frame shifted = orders.with(col("id").plus(1).as("id"));
            lookUp(
                    f,
                    shifted,
                    "id",
                    rows.stream()
                            .map(r -> Model.beside(row((Long) r.get(0) + 1), r.subList(1, 4)))
                            .toList());
            assertThat(lookUp(f, orders.filter(col("id").ge(7)), "id", rows.subList(7, 300)))
                    .doesNotContain(KEPT);
            assertThat(lookUp(f, orders.top(300, col("id").desc()), "id", rows)).doesNotContain(KEPT);

            Collections.reverse(rows);
            cache.refresh().block();
            assertThat(lookUp(f, orders, "id", rows)).doesNotContain(KEPT);
            assertThat(lookUp(f, orders, "id", rows)).contains(KEPT);
        }
    }

    private static boolean usesAKeptIndex(Fixture f, Frame cached, String key) {
        Frame matches = f.numbers(2000, 500).join(cached, JoinType.SEMI, JoinOn.on("n", key));
        assertThat(f.rows(matches.aggregate(count()))).containsExactly(row(50L));
        return f.strategy("Join").contains(KEPT);
    }

    @OnBothBackends
    void theEightIndexesThatWereUsedLastAreKept(BackendKind kind) {
        Expr[] keys = IntStream.range(0, 9)
                .mapToObj(i -> col("n").plus(i).as("k" + i))
                .toArray(Expr[]::new);
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = f.numbers(50, 50).select(keys).cache(f.rig.gpu, "keys")) {
            assertThat(IntStream.of(0, 1, 2, 3, 4, 5, 6, 7, 0, 8, 0, 2, 1)
                            .filter(i -> usesAKeptIndex(f, cache.frame(), "k" + i))
                            .toArray())
                    .containsExactly(0, 0, 2);
        }
    }

    @OnBothBackends
    void anIndexThatHasBeenSpilledIsBuiltAgain(BackendKind kind) {
        try (Fixture f = small(kind);
                FrameCache cache = cacheOrders(f, 50)) {
            assertThat(usesAKeptIndex(f, cache.frame(), "id")).isFalse();
            assertThat(usesAKeptIndex(f, cache.frame(), "id")).isTrue();
            Rig.await(
                    "the query has left its streams",
                    () -> f.rig.gpu.stats().deviceBytes()
                            == f.rig.gpu.caches().get(0).deviceBytes());
            assertThat(Internals.engine(f.rig.gpu).semaphore().reclaim(Long.MAX_VALUE))
                    .isTrue();
            assertThat(f.rig.gpu.caches().get(0).deviceBytes()).isZero();
            assertThat(usesAKeptIndex(f, cache.frame(), "id")).isFalse();
            assertThat(usesAKeptIndex(f, cache.frame(), "id")).isTrue();
        }
    }

    @OnBothBackends
    void aKeptIndexServesEveryKindOfJoin(BackendKind kind) {
        List<List<Object>> rows = orders(0, 40);
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = cache(f, ORDER, rows)) {
            Frame shops = f.column(
                    STRING,
                    IntStream.range(0, 2000)
                            .mapToObj(i -> i == 0 ? null : "the shop " + (i + 2))
                            .toArray());
            StringBuilder strategies = new StringBuilder();
            for (JoinType type : JoinType.values()) {
                JoinOn on = JoinOn.on("x", "shop");
                assertThat(f.rows(shops.join(f.frame(ORDER, rows), type, on)))
                        .as("%s", type)
                        .containsExactlyInAnyOrderElementsOf(f.rows(shops.join(cache.frame(), type, on)));
                strategies.append(f.strategy("Join"));
            }
            assertThat(strategies).contains(KEPT);
            // Here nulls equal each other, which they do not in the index above.
            assertThat(f.rows(shops.intersect(cache.frame().select(col("shop").as("x")))))
                    .containsExactlyInAnyOrder(row((Object) null), row("the shop 3"), row("the shop 4"));
        }
    }

    @OnBothBackends
    void aCacheMayBeLargerThanTheBudget(BackendKind kind) {
        long count = 100_000;
        try (Fixture f = Fixture.tiny(kind, SMALL / 4, backend -> backend);
                FrameCache cache = f.numbers(count, 250).cache(f.rig.gpu, "numbers")) {
            assertThat(Numbers.read(f.rig, cache.frame().toFlux(f.rig.gpu))).isEqualTo(Numbers.upTo(count));
            assertThat(f.rows(cache.frame().aggregate(sum("n")))).containsExactly(row(count * (count - 1) / 2));
            CacheStats stats = f.rig.gpu.caches().get(0);
            assertThat(stats.storedBytes()).isGreaterThan(SMALL / 4);
            assertThat(stats.deviceBytes()).isLessThanOrEqualTo(SMALL / 4);
        }
    }

    @OnBothBackends
    void operatorsTakeACachedSide(BackendKind kind) {
        try (Fixture f = Fixture.open(kind);
                FrameCache cache = cacheOrders(f, 100)) {
            JoinOn on = JoinOn.on("n", "id");
            Flux<GpuTable> numbers = Numbers.tables(f.rig, 2, 1);
            for (Flux<GpuTable> joined : List.of(
                    numbers.transform(Relational.plan(frame -> frame.join(cache.frame(), JoinType.INNER, on))),
                    numbers.transform(Relational.join(cache.frame().toFlux(f.rig.gpu), JoinType.INNER, on)))) {
                assertThat(f.rig.rows(joined))
                        .containsExactlyInAnyOrder(Model.beside(row(0L), order(0)), Model.beside(row(1L), order(1)));
            }
            Flux<GpuTable> live = numbers.concatWith(Flux.never())
                    .transform(GpuFlux.endless())
                    .transform(Relational.plan(frame ->
                            frame.join(cache.frame(), JoinType.SEMI, on).limit(2)));
            assertThat(f.rig.rows(live)).containsExactlyInAnyOrder(row(0L), row(1L));
        }
    }
}
