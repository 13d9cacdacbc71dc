package dev.reactorgpu.jmh.clicks;

import static dev.reactorgpu.jmh.clicks.ClickQuery.query;
import static dev.reactorgpu.jmh.clicks.ClickQuery.sorted;
import static dev.reactorgpu.jmh.clicks.ClickQuery.top;
import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.countDistinct;
import static dev.reactorgpu.ops.Aggregate.max;
import static dev.reactorgpu.ops.Aggregate.mean;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.JoinOn.on;
import static dev.reactorgpu.ops.JoinType.INNER;
import static dev.reactorgpu.ops.WindowFunction.lag;
import static dev.reactorgpu.ops.WindowFunction.rowNumber;

import dev.reactorgpu.ops.Aggregate;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.Window;
import java.time.LocalDateTime;
import java.util.List;

/** Counts, tops, patterns and joins on a click log. */
final class ClickQueries {
    static final Aggregate VIEWS = count().as("views");
    static final Aggregate USERS = countDistinct("user_id").as("users");
    private static final Expr IS_HUMAN = col("is_bot").not();
    static final Window HISTORY =
            Window.partitionBy("user_id").orderBy(col("event_time").asc());

    static final List<ClickQuery> ALL = List.of(
            // 1: counts
            query(
                    "SELECT count(*), count(dwell_ms), sum(revenue) FROM clicks WHERE NOT is_bot AND device <> 0",
                    clicks -> clicks.filter(IS_HUMAN.and(col("device").ne(0)))
                            .aggregate(VIEWS, count("dwell_ms"), sum("revenue"))),
            // 2: a week's traffic by the hour
            sorted(
                    """
                    SELECT hour(event_time) AS hour_of_day, count(*), avg(dwell_ms), sum(revenue) FROM clicks
                    WHERE event_time >= TIMESTAMP '2025-03-10' AND event_time < TIMESTAMP '2025-03-17'
                    GROUP BY hour_of_day""",
                    clicks -> clicks.filter(col("event_time")
                                    .ge(LocalDateTime.of(2025, 3, 10, 0, 0))
                                    .and(col("event_time").lt(LocalDateTime.of(2025, 3, 17, 0, 0))))
                            .groupBy(col("event_time").hour().as("hour_of_day"))
                            .aggregate(VIEWS, mean("dwell_ms"), sum("revenue")),
                    "hour_of_day"),
            // 3 to 5: distinct counts
            query(
                    "SELECT count(DISTINCT user_id) FROM clicks WHERE NOT is_bot",
                    clicks -> clicks.filter(IS_HUMAN).aggregate(USERS)),
            query(
                    "SELECT count(DISTINCT title) FROM clicks WHERE device = 1",
                    clicks -> clicks.filter(col("device").eq(1)).aggregate(countDistinct("title"))),
            top(
                    "SELECT site_id, count(DISTINCT user_id) AS users, max(revenue) FROM clicks GROUP BY site_id",
                    clicks -> clicks.groupBy("site_id").aggregate(USERS, max("revenue")),
                    "users",
                    "site_id"),
            // 6 to 8: top groups among all URLs, the phrases and all ids
            top(
                    "SELECT url, count(*) AS views, avg(dwell_ms) FROM clicks WHERE url IS NOT NULL GROUP BY url",
                    clicks ->
                            clicks.filter(col("url").isNotNull()).groupBy("url").aggregate(VIEWS, mean("dwell_ms")),
                    "views",
                    "url"),
            top(
                    """
                    SELECT phrase, count(*) AS views, sum(revenue) FROM clicks
                    WHERE phrase IS NOT NULL AND NOT is_bot GROUP BY phrase""",
                    clicks -> clicks.filter(col("phrase").isNotNull().and(IS_HUMAN))
                            .groupBy("phrase")
                            .aggregate(VIEWS, sum("revenue")),
                    "views",
                    "phrase"),
            top(
                    "SELECT event_id, count(*) AS views, sum(dwell_ms) AS dwell FROM clicks GROUP BY event_id",
                    clicks -> clicks.groupBy("event_id")
                            .aggregate(VIEWS, sum("dwell_ms").as("dwell")),
                    "dwell",
                    "event_id"),
            // 9 and 10: LIKE
            query(
                    "SELECT count(*), avg(dwell_ms) FROM clicks WHERE url LIKE '%/shop/%garden%'",
                    clicks -> clicks.filter(col("url").like("%/shop/%garden%")).aggregate(VIEWS, mean("dwell_ms"))),
            top(
                    "SELECT title, count(*) AS views FROM clicks WHERE title LIKE '%погода%' GROUP BY title",
                    clicks -> clicks.filter(col("title").like("%погода%"))
                            .groupBy("title")
                            .aggregate(VIEWS),
                    "views",
                    "title"),
            // 11 and 12: regular expressions
            top(
                    """
                    SELECT regexp_extract(referrer, '//([a-z0-9.]+)/', 1) AS host, count(*) AS views FROM clicks
                    WHERE referrer IS NOT NULL GROUP BY host""",
                    clicks -> clicks.filter(col("referrer").isNotNull())
                            .groupBy(col("referrer")
                                    .extract("//([a-z0-9.]+)/", 1)
                                    .as("host"))
                            .aggregate(VIEWS),
                    "views",
                    "host"),
            sorted(
                    """
                    SELECT device, count(*) FROM clicks
                    WHERE regexp_matches(url, '/(blog/20[0-9]+|news)/.*review.*[.]html$') GROUP BY device""",
                    clicks -> clicks.filter(col("url").matches("/(blog/20[0-9]+|news)/.*review.*[.]html$"))
                            .groupBy("device")
                            .aggregate(VIEWS),
                    "device"),
            // 13: ten wide rows by time
            query(
                    "SELECT * FROM clicks ORDER BY event_time DESC LIMIT 10",
                    clicks -> clicks.top(10, col("event_time").desc()),
                    "event_time"),
            // 14: ten wide rows by a rare filter, which leaves a row in 10,000, and a column in no order
            top(
                    "SELECT * FROM clicks WHERE phrase LIKE '%fähre%'",
                    clicks -> clicks.filter(col("phrase").like("%fähre%")), "dwell_ms", "event_id"),
            // 15 and 16: windows for each user
            top(
                    """
                    SELECT previous, count(*) AS views FROM (
                        SELECT site_id, lag(site_id) OVER (PARTITION BY user_id ORDER BY event_time) AS previous
                        FROM clicks WHERE user_id IS NOT NULL)
                    WHERE previous <> site_id GROUP BY previous""",
                    clicks -> clicks.filter(col("user_id").isNotNull())
                            .window(HISTORY, lag(col("site_id"), 1).as("previous"))
                            .filter(col("previous").ne(col("site_id")))
                            .groupBy("previous")
                            .aggregate(VIEWS),
                    "views",
                    "previous"),
            sorted(
                    """
                    SELECT visit, count(*), avg(revenue) FROM (
                        SELECT revenue, row_number() OVER (PARTITION BY user_id ORDER BY event_time) AS visit
                        FROM clicks WHERE user_id IS NOT NULL AND NOT is_bot)
                    WHERE visit <= 5 GROUP BY visit""",
                    clicks -> clicks.filter(col("user_id").isNotNull().and(IS_HUMAN))
                            .window(HISTORY, rowNumber().as("visit"))
                            .filter(col("visit").le(5))
                            .groupBy("visit")
                            .aggregate(VIEWS, mean("revenue")),
                    "visit"),
            // 17: a join on text, for the regions that come from pages with a large sale
            top(
                    """
                    SELECT region, count(*) AS views, max(best) FROM clicks JOIN (
                        SELECT url AS page, max(revenue) AS best FROM clicks WHERE revenue > 100 GROUP BY url)
                    ON referrer = page GROUP BY region""",
                    clicks -> clicks.join(
                                    clicks.filter(col("revenue").gt(100))
                                            .groupBy(col("url").as("page"))
                                            .aggregate(max("revenue").as("best")),
                                    INNER,
                                    on("referrer", "page"))
                            .groupBy("region")
                            .aggregate(VIEWS, max("best")),
                    "views",
                    "region"));

    private ClickQueries() {}
}
