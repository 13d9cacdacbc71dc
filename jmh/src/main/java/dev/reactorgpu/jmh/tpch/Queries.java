package dev.reactorgpu.jmh.tpch;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.countDistinct;
import static dev.reactorgpu.ops.Aggregate.max;
import static dev.reactorgpu.ops.Aggregate.mean;
import static dev.reactorgpu.ops.Aggregate.min;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.lit;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.ops.JoinOn.on;
import static dev.reactorgpu.ops.JoinType.ANTI;
import static dev.reactorgpu.ops.JoinType.INNER;
import static dev.reactorgpu.ops.JoinType.LEFT;
import static dev.reactorgpu.ops.JoinType.SEMI;

import dev.reactorgpu.jmh.suite.Query;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.JoinOn;
import dev.reactorgpu.ops.SortKey;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** The 22 queries, with the values that the specification gives for validation. */
public final class Queries {
    public static final int COUNT = 22;

    private static final Expr REVENUE = col("l_extendedprice").times(lit(1).minus(col("l_discount")));

    private final BigDecimal stockFraction;
    private final Frame customer;
    private final Frame lineitem;
    private final Frame nation;
    private final Frame orders;
    private final Frame part;
    private final Frame partsupp;
    private final Frame region;
    private final Frame supplier;

    public Queries(TpchData data) {
        this(data.scale(), data::scan);
    }

    Queries(double scale, Function<String, Frame> tables) {
        stockFraction = stockFraction(scale);
        customer = tables.apply("customer");
        lineitem = tables.apply("lineitem");
        nation = tables.apply("nation");
        orders = tables.apply("orders");
        part = tables.apply("part");
        partsupp = tables.apply("partsupp");
        region = tables.apply("region");
        supplier = tables.apply("supplier");
    }

    /** The one value that depends on the scale, in query 11. */
    static BigDecimal stockFraction(double scale) {
        return new BigDecimal("0.0001").divide(BigDecimal.valueOf(Math.max(1, scale)), 10, RoundingMode.HALF_UP);
    }

    public Query get(int number) {
        List<Supplier<Query>> all = List.of(
                this::q1, this::q2, this::q3, this::q4, this::q5, this::q6, this::q7, this::q8, this::q9, this::q10,
                this::q11, this::q12, this::q13, this::q14, this::q15, this::q16, this::q17, this::q18, this::q19,
                this::q20, this::q21, this::q22);
        return all.get(number - 1).get();
    }

    private static Expr during(String column, String first, int months) {
        Expr start = lit(LocalDate.parse(first));
        return col(column).ge(start).and(col(column).lt(start.plusMonths(months)));
    }

    private static Query sorted(Frame frame, String... columns) {
        return new Query(
                frame.sort(Stream.of(columns).map(column -> col(column).asc()).toArray(SortKey[]::new)), columns);
    }

    private Frame nationsOf(String regionName) {
        return nation.join(region.filter(col("r_name").eq(regionName)), SEMI, on("n_regionkey", "r_regionkey"));
    }

    private Frame suppliersIn(String nationName) {
        return supplier.join(nation.filter(col("n_name").eq(nationName)), SEMI, on("s_nationkey", "n_nationkey"));
    }

    private Query q1() {
        return sorted(
                lineitem.filter(col("l_shipdate")
                                .le(lit(LocalDate.parse("1998-12-01")).plusDays(-90)))
                        .groupBy("l_returnflag", "l_linestatus")
                        .aggregate(
                                sum("l_quantity"),
                                sum("l_extendedprice"),
                                sum(REVENUE),
                                sum(REVENUE.times(lit(1).plus(col("l_tax")))),
                                mean("l_quantity"),
                                mean("l_extendedprice"),
                                mean("l_discount"),
                                count()),
                "l_returnflag",
                "l_linestatus");
    }

    private Query q2() {
        Frame offers = partsupp.join(
                        part.filter(col("p_size").eq(15).and(col("p_type").like("%BRASS"))),
                        INNER,
                        on("ps_partkey", "p_partkey"))
                .join(
                        supplier.join(nationsOf("EUROPE"), INNER, on("s_nationkey", "n_nationkey")),
                        INNER,
                        on("ps_suppkey", "s_suppkey"));
        Frame cheapest =
                offers.groupBy("p_partkey").aggregate(min("ps_supplycost").as("least"));
        return new Query(
                offers.join(cheapest, SEMI, on("p_partkey").and("ps_supplycost", "least"))
                        .select(
                                "s_acctbal",
                                "s_name",
                                "n_name",
                                "p_partkey",
                                "p_mfgr",
                                "s_address",
                                "s_phone",
                                "s_comment")
                        .top(
                                100,
                                col("s_acctbal").desc(),
                                col("n_name").asc(),
                                col("s_name").asc(),
                                col("p_partkey").asc()),
                "s_acctbal",
                "n_name",
                "s_name",
                "p_partkey");
    }

    private Query q3() {
        LocalDate day = LocalDate.parse("1995-03-15");
        return new Query(
                orders.join(customer, INNER, on("o_custkey", "c_custkey"))
                        .join(lineitem, INNER, on("o_orderkey", "l_orderkey"))
                        .filter(col("c_mktsegment")
                                .eq("BUILDING")
                                .and(col("o_orderdate").lt(day))
                                .and(col("l_shipdate").gt(day)))
                        .groupBy("l_orderkey", "o_orderdate", "o_shippriority")
                        .aggregate(sum(REVENUE).as("revenue"))
                        .select("l_orderkey", "revenue", "o_orderdate", "o_shippriority")
                        .top(10, col("revenue").desc(), col("o_orderdate").asc()),
                "revenue",
                "o_orderdate");
    }

    private Query q4() {
        return sorted(
                orders.filter(during("o_orderdate", "1993-07-01", 3))
                        .join(
                                lineitem.filter(col("l_commitdate").lt(col("l_receiptdate"))),
                                SEMI,
                                on("o_orderkey", "l_orderkey"))
                        .groupBy("o_orderpriority")
                        .aggregate(count()),
                "o_orderpriority");
    }

    private Query q5() {
        return new Query(
                customer.join(nationsOf("ASIA"), INNER, on("c_nationkey", "n_nationkey"))
                        .join(
                                orders.filter(during("o_orderdate", "1994-01-01", 12)),
                                INNER,
                                on("c_custkey", "o_custkey"))
                        .join(lineitem, INNER, on("o_orderkey", "l_orderkey"))
                        .join(supplier, INNER, on("l_suppkey", "s_suppkey").and("c_nationkey", "s_nationkey"))
                        .groupBy("n_name")
                        .aggregate(sum(REVENUE).as("revenue"))
                        .sort(col("revenue").desc()),
                "revenue");
    }

    private Query q6() {
        return new Query(lineitem.filter(during("l_shipdate", "1994-01-01", 12)
                        .and(col("l_discount").between(new BigDecimal("0.05"), new BigDecimal("0.07")))
                        .and(col("l_quantity").lt(24)))
                .aggregate(sum(col("l_extendedprice").times(col("l_discount")))));
    }

    private Query q7() {
        Expr from = col("supp_n_name");
        Expr to = col("cust_n_name");
        Frame suppliers = supplier.join(nation.prefix("supp_"), INNER, on("s_nationkey", "supp_n_nationkey"));
        Frame customers = customer.join(nation.prefix("cust_"), INNER, on("c_nationkey", "cust_n_nationkey"));
        return sorted(
                lineitem.filter(during("l_shipdate", "1995-01-01", 24))
                        .join(suppliers, INNER, on("l_suppkey", "s_suppkey"))
                        .join(
                                orders.join(customers, INNER, on("o_custkey", "c_custkey")),
                                INNER,
                                on("l_orderkey", "o_orderkey"))
                        .filter(from.eq("FRANCE")
                                .and(to.eq("GERMANY"))
                                .or(from.eq("GERMANY").and(to.eq("FRANCE"))))
                        .groupBy(from, to, col("l_shipdate").year().as("l_year"))
                        .aggregate(sum(REVENUE)),
                "supp_n_name",
                "cust_n_name",
                "l_year");
    }

    private Query q8() {
        Frame americans = customer.join(nationsOf("AMERICA"), SEMI, on("c_nationkey", "n_nationkey"));
        return sorted(
                lineitem.join(
                                part.filter(col("p_type").eq("ECONOMY ANODIZED STEEL")),
                                INNER,
                                on("l_partkey", "p_partkey"))
                        .join(
                                orders.filter(during("o_orderdate", "1995-01-01", 24)),
                                INNER,
                                on("l_orderkey", "o_orderkey"))
                        .join(americans, INNER, on("o_custkey", "c_custkey"))
                        .join(supplier, INNER, on("l_suppkey", "s_suppkey"))
                        .join(nation, INNER, on("s_nationkey", "n_nationkey"))
                        .groupBy(col("o_orderdate").year().as("o_year"))
                        .aggregate(
                                sum(when(col("n_name").eq("BRAZIL"), REVENUE, 0))
                                        .as("brazil"),
                                sum(REVENUE).as("all"))
                        .select(col("o_year"), col("brazil").div(col("all"))),
                "o_year");
    }

    private Query q9() {
        Frame offers = partsupp.join(part.filter(col("p_name").like("%green%")), INNER, on("ps_partkey", "p_partkey"))
                .join(supplier, INNER, on("ps_suppkey", "s_suppkey"));
        return new Query(
                lineitem.join(offers, INNER, on("l_partkey", "ps_partkey").and("l_suppkey", "ps_suppkey"))
                        .join(orders, INNER, on("l_orderkey", "o_orderkey"))
                        .join(nation, INNER, on("s_nationkey", "n_nationkey"))
                        .groupBy(col("n_name"), col("o_orderdate").year().as("o_year"))
                        .aggregate(sum(REVENUE.minus(col("ps_supplycost").times(col("l_quantity")))))
                        .sort(col("n_name").asc(), col("o_year").desc()),
                "n_name",
                "o_year");
    }

    private Query q10() {
        return new Query(
                lineitem.filter(col("l_returnflag").eq("R"))
                        .join(
                                orders.filter(during("o_orderdate", "1993-10-01", 3)),
                                INNER,
                                on("l_orderkey", "o_orderkey"))
                        .join(customer, INNER, on("o_custkey", "c_custkey"))
                        .join(nation, INNER, on("c_nationkey", "n_nationkey"))
                        .groupBy("c_custkey", "c_name", "c_acctbal", "c_phone", "n_name", "c_address", "c_comment")
                        .aggregate(sum(REVENUE).as("revenue"))
                        .select(
                                "c_custkey",
                                "c_name",
                                "revenue",
                                "c_acctbal",
                                "n_name",
                                "c_address",
                                "c_phone",
                                "c_comment")
                        .top(20, col("revenue").desc()),
                "revenue");
    }

    private Query q11() {
        Frame stock = partsupp.join(suppliersIn("GERMANY"), INNER, on("ps_suppkey", "s_suppkey"))
                .groupBy("ps_partkey")
                .aggregate(sum(col("ps_supplycost").times(col("ps_availqty"))).as("value"));
        Frame least = stock.aggregate(sum("value").as("all")).select(col("all").times(stockFraction));
        return new Query(
                stock.filter(col("value").gt(least.scalar())).sort(col("value").desc()), "value");
    }

    private Query q12() {
        Expr urgent = col("o_orderpriority").in("1-URGENT", "2-HIGH");
        return sorted(
                lineitem.filter(col("l_shipmode")
                                .in("MAIL", "SHIP")
                                .and(col("l_commitdate").lt(col("l_receiptdate")))
                                .and(col("l_shipdate").lt(col("l_commitdate")))
                                .and(during("l_receiptdate", "1994-01-01", 12)))
                        .join(orders, INNER, on("l_orderkey", "o_orderkey"))
                        .groupBy("l_shipmode")
                        .aggregate(sum(when(urgent, 1, 0)), sum(when(urgent, 0, 1))),
                "l_shipmode");
    }

    private Query q13() {
        return new Query(
                customer.join(
                                orders,
                                LEFT,
                                on("c_custkey", "o_custkey")
                                        .where(col("o_comment")
                                                .like("%special%requests%")
                                                .not()))
                        .groupBy("c_custkey")
                        .aggregate(count("o_orderkey").as("c_count"))
                        .groupBy("c_count")
                        .aggregate(count().as("custdist"))
                        .sort(col("custdist").desc(), col("c_count").desc()),
                "custdist",
                "c_count");
    }

    private Query q14() {
        return new Query(lineitem.filter(during("l_shipdate", "1995-09-01", 1))
                .join(part, INNER, on("l_partkey", "p_partkey"))
                .aggregate(
                        sum(when(col("p_type").like("PROMO%"), REVENUE, 0)).as("promoted"),
                        sum(REVENUE).as("all"))
                .select(lit(100).times(col("promoted")).div(col("all"))));
    }

    private Query q15() {
        Frame revenue = lineitem.filter(during("l_shipdate", "1996-01-01", 3))
                .groupBy("l_suppkey")
                .aggregate(sum(REVENUE).as("total_revenue"));
        return sorted(
                revenue.filter(col("total_revenue")
                                .eq(revenue.aggregate(max("total_revenue")).scalar()))
                        .join(supplier, INNER, on("l_suppkey", "s_suppkey"))
                        .select("s_suppkey", "s_name", "s_address", "s_phone", "total_revenue"),
                "s_suppkey");
    }

    private Query q16() {
        Frame parts = part.filter(col("p_brand")
                .ne("Brand#45")
                .and(col("p_type").like("MEDIUM POLISHED%").not())
                .and(col("p_size").in(49, 14, 23, 45, 19, 3, 36, 9)));
        return new Query(
                partsupp.join(parts, INNER, on("ps_partkey", "p_partkey"))
                        .join(
                                supplier.filter(col("s_comment").like("%Customer%Complaints%")),
                                ANTI,
                                on("ps_suppkey", "s_suppkey"))
                        .groupBy("p_brand", "p_type", "p_size")
                        .aggregate(countDistinct("ps_suppkey").as("supplier_cnt"))
                        .sort(
                                col("supplier_cnt").desc(),
                                col("p_brand").asc(),
                                col("p_type").asc(),
                                col("p_size").asc()),
                "supplier_cnt",
                "p_brand",
                "p_type",
                "p_size");
    }

    private Query q17() {
        Frame items = lineitem.join(
                part.filter(col("p_brand").eq("Brand#23").and(col("p_container").eq("MED BOX"))),
                SEMI,
                on("l_partkey", "p_partkey"));
        Frame usual = items.groupBy("l_partkey").aggregate(mean("l_quantity").as("usual"));
        return new Query(items.join(usual, INNER, on("l_partkey"))
                .filter(col("l_quantity").lt(col("usual").times(new BigDecimal("0.2"))))
                .aggregate(sum("l_extendedprice").as("total"))
                .select(col("total").div(7)));
    }

    private Query q18() {
        Frame large = lineitem.groupBy("l_orderkey")
                .aggregate(sum("l_quantity").as("quantity"))
                .filter(col("quantity").gt(300));
        return new Query(
                orders.join(large, INNER, on("o_orderkey", "l_orderkey"))
                        .join(customer, INNER, on("o_custkey", "c_custkey"))
                        .select("c_name", "c_custkey", "o_orderkey", "o_orderdate", "o_totalprice", "quantity")
                        .top(100, col("o_totalprice").desc(), col("o_orderdate").asc()),
                "o_totalprice",
                "o_orderdate");
    }

    private Query q19() {
        return new Query(lineitem.join(part, INNER, on("l_partkey", "p_partkey"))
                .filter(col("l_shipmode")
                        .in("AIR", "AIR REG")
                        .and(col("l_shipinstruct").eq("DELIVER IN PERSON")))
                .filter(offer("Brand#12", 1, 5, "SM CASE", "SM BOX", "SM PACK", "SM PKG")
                        .or(offer("Brand#23", 10, 10, "MED BAG", "MED BOX", "MED PKG", "MED PACK"))
                        .or(offer("Brand#34", 20, 15, "LG CASE", "LG BOX", "LG PACK", "LG PKG")))
                .aggregate(sum(REVENUE)));
    }

    private static Expr offer(String brand, int quantity, int size, String... containers) {
        return col("p_brand")
                .eq(brand)
                .and(col("p_container").in(List.of(containers)))
                .and(col("l_quantity").between(quantity, quantity + 10))
                .and(col("p_size").between(1, size));
    }

    private Query q20() {
        Frame forest = part.filter(col("p_name").like("forest%"));
        Frame shipped = lineitem.filter(during("l_shipdate", "1994-01-01", 12))
                .join(forest, SEMI, on("l_partkey", "p_partkey"))
                .groupBy("l_partkey", "l_suppkey")
                .aggregate(sum("l_quantity").as("shipped"));
        Frame excess = partsupp.join(
                shipped,
                SEMI,
                on("ps_partkey", "l_partkey")
                        .and("ps_suppkey", "l_suppkey")
                        .where(col("ps_availqty").gt(col("shipped").times(new BigDecimal("0.5")))));
        return sorted(
                suppliersIn("CANADA")
                        .join(excess, SEMI, on("s_suppkey", "ps_suppkey"))
                        .select("s_name", "s_address"),
                "s_name");
    }

    private Query q21() {
        JoinOn otherSupplier =
                on("l_orderkey", "other_l_orderkey").where(col("l_suppkey").ne(col("other_l_suppkey")));
        Frame others = lineitem.prefix("other_");
        return new Query(
                lineitem.filter(col("l_receiptdate").gt(col("l_commitdate")))
                        .join(suppliersIn("SAUDI ARABIA"), INNER, on("l_suppkey", "s_suppkey"))
                        .join(orders.filter(col("o_orderstatus").eq("F")), SEMI, on("l_orderkey", "o_orderkey"))
                        .join(others, SEMI, otherSupplier)
                        .join(
                                others.filter(col("other_l_receiptdate").gt(col("other_l_commitdate"))),
                                ANTI,
                                otherSupplier)
                        .groupBy("s_name")
                        .aggregate(count().as("numwait"))
                        .top(100, col("numwait").desc(), col("s_name").asc()),
                "numwait",
                "s_name");
    }

    private Query q22() {
        Frame customers = customer.with(col("c_phone").substring(1, 2).as("cntrycode"))
                .filter(col("cntrycode").in("13", "31", "23", "29", "30", "18", "17"));
        Frame usual = customers.filter(col("c_acctbal").gt(0)).aggregate(mean("c_acctbal"));
        return sorted(
                customers
                        .filter(col("c_acctbal").gt(usual.scalar()))
                        .join(orders, ANTI, on("c_custkey", "o_custkey"))
                        .groupBy("cntrycode")
                        .aggregate(count(), sum("c_acctbal")),
                "cntrycode");
    }
}
