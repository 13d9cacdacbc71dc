package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.approxCountDistinct;
import static dev.reactorgpu.ops.Aggregate.approxQuantile;
import static dev.reactorgpu.ops.Aggregate.argMax;
import static dev.reactorgpu.ops.Aggregate.argMin;
import static dev.reactorgpu.ops.Aggregate.boolAnd;
import static dev.reactorgpu.ops.Aggregate.boolOr;
import static dev.reactorgpu.ops.Aggregate.collectList;
import static dev.reactorgpu.ops.Aggregate.collectText;
import static dev.reactorgpu.ops.Aggregate.correlation;
import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.countDistinct;
import static dev.reactorgpu.ops.Aggregate.covariance;
import static dev.reactorgpu.ops.Aggregate.first;
import static dev.reactorgpu.ops.Aggregate.last;
import static dev.reactorgpu.ops.Aggregate.max;
import static dev.reactorgpu.ops.Aggregate.mean;
import static dev.reactorgpu.ops.Aggregate.median;
import static dev.reactorgpu.ops.Aggregate.quantile;
import static dev.reactorgpu.ops.Aggregate.quantileDiscrete;
import static dev.reactorgpu.ops.Aggregate.stddev;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Aggregate.variance;
import static dev.reactorgpu.ops.Expr.col;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.OnBothBackends;
import java.sql.SQLException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Where we skip nulls or settle ties and DuckDB does not, the SQL says so. */
class AggregateDuckDbTest {
    private static final Expr POSITIVE = col("i").gt(0);
    private static final Expr RARE = col("i").eq(7);

    private static DuckDb duckDb;

    @BeforeAll
    static void load() throws SQLException {
        duckDb = AggregateComparison.database();
    }

    @AfterAll
    static void close() throws SQLException {
        duckDb.close();
    }

    private static AggregateComparison withState() {
        return new AggregateComparison(duckDb)
                .same(boolAnd("b"), "bool_and(b)")
                .same(boolOr(RARE), "bool_or(i = 7)")
                .same(argMin("s", "id"), "arg_min(s, id)")
                .same(argMin("big", "f"), "first(big ORDER BY f, big) FILTER (big IS NOT NULL AND f IS NOT NULL)")
                .same(argMax("wide", "s"), "last(wide ORDER BY s, wide) FILTER (wide IS NOT NULL AND s IS NOT NULL)")
                .same(first("s", col("i").asc()), "first(s ORDER BY i, s) FILTER (s IS NOT NULL)")
                .same(last("f", col("i").asc()), "last(f ORDER BY i, f) FILTER (f IS NOT NULL)")
                .same(
                        first("u", col("f").desc().nullsFirst()),
                        "first(u ORDER BY f DESC NULLS FIRST, u) FILTER (u IS NOT NULL)")
                .same(
                        last("b", col("s").desc().nullsFirst()),
                        "last(b ORDER BY s DESC NULLS FIRST, b) FILTER (b IS NOT NULL)")
                .same(
                        first(
                                "id",
                                col("s").asc(),
                                col("f").desc(),
                                col("wide").asc().nullsFirst()),
                        "first(id ORDER BY s, f DESC, wide NULLS FIRST, id)")
                .same(
                        last(
                                        "id",
                                        col("b").desc(),
                                        col("s").desc().nullsFirst(),
                                        col("u").asc(),
                                        col("day").desc())
                                .filter(POSITIVE),
                        "last(id ORDER BY b DESC, s DESC NULLS FIRST, u, day DESC, id) FILTER (i > 0)")
                .near(covariance("x", "y"), "covar_samp(x, y)")
                .near(correlation("x", "y"), "corr(x, y)")
                .near(correlation("d", "y").filter(POSITIVE), "corr(d, y) FILTER (i > 0)")
                .same(correlation(Expr.lit(0.1), col("y")), "corr(0.1::DOUBLE, y)")
                .same(count().filter(POSITIVE), "count(*) FILTER (i > 0)")
                .same(count("l").filter(col("b")), "count(l) FILTER (b)")
                .same(sum("d").filter(POSITIVE).filter(col("b")), "sum(d) FILTER (i > 0 AND b)")
                .same(
                        sum(Expr.lit(1000).div(col("i"))).filter(col("i").ne(0)),
                        "sum(1000 // nullif(i, 0)) FILTER (i <> 0)")
                .same(mean("ts"), "make_timestamp(rounded_quotient(sum(epoch_us(ts)), nullif(count(ts), 0))::BIGINT)")
                .same(max("s").filter(RARE), "max(s) FILTER (i = 7)")
                .near(mean("x").filter(RARE), "avg(x) FILTER (i = 7)")
                .near(stddev("x").filter(POSITIVE), "stddev(x) FILTER (i > 0)");
    }

    private static AggregateComparison quantiles() {
        return new AggregateComparison(duckDb)
                .same(median("i"), "median(i)")
                .near(quantile("i", 0.95), "quantile_cont(i, 0.95)")
                .same(quantileDiscrete("i", 0.07), "quantile_disc(i, 0.07)")
                .same(quantileDiscrete("i", 0), "quantile_disc(i, 0)")
                .same(quantile("i", 1), "quantile_cont(i, 1)")
                .same(median("i").filter(col("b")), "median(i) FILTER (b)")
                .same(median("i").distinct().filter(col("b").not()), "median(DISTINCT i) FILTER (NOT b)")
                .same(countDistinct("i"), "count(DISTINCT i)")
                .same(approxQuantile("i", 0.3), "quantile_disc(i, 0.3)")
                .near(quantile("big", 0.25), "quantile_cont(big, 0.25)")
                .near(median("u").filter(POSITIVE), "median(u) FILTER (i > 0)")
                .same(median("d"), "median(d)")
                .same(quantile("d", 0.125), "quantile_cont(d, 0.125)")
                .same(quantileDiscrete("wide", 0.6), "quantile_disc(wide, 0.6)")
                .near(quantile("f", 0.75), "quantile_cont(f, 0.75)")
                .same(quantileDiscrete("f", 0.9), "quantile_disc(f, 0.9)")
                .same(median("s"), "median(s)")
                .same(median("b"), "median(b)")
                .same(median("day"), "median(day)")
                .same(quantile("ts", 0.25), "quantile_cont(ts, 0.25)")
                .same(approxQuantile("ts", 0.5), "quantile_disc(ts, 0.5)");
    }

    /** The plain calls keep their state in the bins of the one column. */
    private static AggregateComparison oneSetOfBins() {
        return new AggregateComparison(duckDb)
                .same(count("x"), "count(x)")
                .same(argMin("s", "id"), "arg_min(s, id)")
                .near(stddev("y").filter(RARE), "stddev(y) FILTER (i = 7)")
                .near(median("x").filter(POSITIVE), "median(x) FILTER (i > 0)")
                .near(quantile("x", 0.95).filter(RARE), "quantile_cont(x, 0.95) FILTER (i = 7)");
    }

    private static AggregateComparison distinctValues() {
        return new AggregateComparison(duckDb)
                .same(count(), "count(*)")
                .same(sum("i").distinct(), "sum(DISTINCT i)")
                .near(mean("i").distinct().filter(col("b")), "avg(DISTINCT i) FILTER (b)")
                .near(variance("i").filter(col("x").gt(100)).distinct(), "var_samp(DISTINCT i) FILTER (x > 100)")
                .same(countDistinct("s").filter(RARE), "count(DISTINCT s) FILTER (i = 7)")
                .same(count("s").distinct().filter(col("b")), "count(DISTINCT s) FILTER (b)")
                .same(
                        countDistinct(Expr.lit(1000).div(col("i"))).filter(POSITIVE),
                        "count(DISTINCT 1000 // nullif(i, 0)) FILTER (i > 0)")
                .same(countDistinct("f"), "count(DISTINCT f)")
                .same(countDistinct("g"), "count(DISTINCT g)")
                .same(approxCountDistinct("b"), "count(DISTINCT b)")
                .same(
                        approxCountDistinct("f").filter(col("f").abs().gt(1e9)),
                        "count(DISTINCT f) FILTER (abs(f) > 1e9)")
                .near(covariance(col("i"), col("i").div(9)).distinct(), "covar_samp(DISTINCT i, i // 9)");
    }

    private static AggregateComparison collections() {
        return new AggregateComparison(duckDb)
                .same(collectList("big"), "list(big ORDER BY big) FILTER (big IS NOT NULL)")
                .same(
                        collectList("f", col("b").desc().nullsFirst()),
                        "list(f ORDER BY b DESC NULLS FIRST, f) FILTER (f IS NOT NULL)")
                .same(
                        collectList("l", col("id").desc()).filter(RARE),
                        "list(l ORDER BY id DESC) FILTER (i = 7 AND l IS NOT NULL)")
                .same(
                        collectList("s", col("s").desc()).distinct(),
                        "list(DISTINCT s ORDER BY s DESC) FILTER (s IS NOT NULL)")
                .same(
                        collectText("s", " → ", col("id").asc()).filter(POSITIVE),
                        "string_agg(s, ' → ' ORDER BY id) FILTER (i > 0)")
                .same(collectText("s", "").filter(col("s").eq("")), "string_agg(s, '') FILTER (s = '')")
                .same(
                        collectText("i", ",").distinct(),
                        "array_to_string(list(DISTINCT i ORDER BY i) FILTER (i IS NOT NULL), ',')");
    }

    private static Stream<AggregateComparison> all() {
        return Stream.of(withState(), quantiles(), oneSetOfBins(), distinctValues(), collections());
    }

    @OnBothBackends
    void groupsOneGroupAndNoRows(BackendKind kind) {
        all().forEach(comparison -> comparison.check(kind));
    }

    @OnBothBackends
    void groupsWhileSpilling(BackendKind kind) {
        all().forEach(comparison -> comparison.checkWhileSpilling(kind));
    }

    @OnBothBackends
    void aggregatesWithStateRun(BackendKind kind) {
        new AggregateComparison(duckDb)
                .same(boolAnd("b"), "bool_and(b)")
                .same(argMin("s", "x"), "arg_min(s, x)")
                .same(last("i", col("id").desc()), "arg_min(i, id)")
                .same(first("i", col("g").asc(), col("id").desc()), "arg_max(i, id)")
                .same(count().filter(POSITIVE), "count(*) FILTER (i > 0)")
                .near(correlation("x", "y").filter(POSITIVE), "corr(x, y) FILTER (i > 0)")
                .checkInWindow(kind, WindowFunction::running, "ORDER BY id");
    }

    @OnBothBackends
    void everyKindCanBeATotal(BackendKind kind) {
        new AggregateComparison(duckDb)
                .same(median("i").filter(col("b")), "median(i) FILTER (b)")
                .same(approxCountDistinct("b"), "count(DISTINCT b)")
                .same(sum("i").distinct(), "sum(DISTINCT i)")
                .same(collectList("i").filter(RARE), "list(i) FILTER (i = 7)")
                .checkInWindow(kind, WindowFunction::total, "");
    }
}
