package dev.reactorgpu.jmh.clicks;

import static dev.reactorgpu.jmh.clicks.ClickQueries.HISTORY;
import static dev.reactorgpu.jmh.clicks.ClickQueries.USERS;
import static dev.reactorgpu.jmh.clicks.ClickQueries.VIEWS;
import static dev.reactorgpu.jmh.clicks.ClickQuery.query;
import static dev.reactorgpu.jmh.clicks.ClickQuery.sorted;
import static dev.reactorgpu.jmh.clicks.ClickQuery.top;
import static dev.reactorgpu.ops.Aggregate.argMin;
import static dev.reactorgpu.ops.Aggregate.correlation;
import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.grouping;
import static dev.reactorgpu.ops.Aggregate.max;
import static dev.reactorgpu.ops.Aggregate.mean;
import static dev.reactorgpu.ops.Aggregate.median;
import static dev.reactorgpu.ops.Aggregate.quantile;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.ops.Expr.when;
import static dev.reactorgpu.ops.WindowFunction.lag;
import static dev.reactorgpu.ops.WindowFunction.sliding;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.ops.Expr;
import dev.reactorgpu.ops.WindowFrame;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;

/** Questions about time, text and statistics on a click log. */
final class AnalyticsQueries {
    private static final Expr BERLIN_TIME =
            col("event_time").assumeZone(ZoneOffset.UTC).atZone(ZoneId.of("Europe/Berlin"));

    static final List<ClickQuery> ALL = List.of(
            // 18: daily users in Berlin, whose clocks change in this month
            sorted(
                    """
                    SELECT CAST(timezone('Europe/Berlin', timezone('UTC', event_time)) AS DATE) AS berlin_day, count(DISTINCT user_id)
                    FROM clicks GROUP BY berlin_day""",
                    clicks -> clicks.groupBy(BERLIN_TIME.cast(ArrowTypes.DATE).as("berlin_day"))
                            .aggregate(USERS),
                    "berlin_day"),
            // 19: the busiest quarter hours of the week
            top(
                    """
                    SELECT strftime(time_bucket(INTERVAL 15 MINUTE, event_time), '%a %H:%M') AS slot, sum(dwell_ms) AS dwell
                    FROM clicks GROUP BY slot""",
                    clicks -> clicks.groupBy(col("event_time")
                                    .bucket(Duration.ofMinutes(15))
                                    .format("%a %H:%M")
                                    .as("slot"))
                            .aggregate(sum("dwell_ms").as("dwell")),
                    "dwell",
                    "slot"),
            // 20: sessions with a gap of 30 minutes, by the device that they start on
            sorted(
                    """
                    SELECT device, count(*) FILTER (previous IS NULL OR event_time - previous > INTERVAL 30 MINUTE), count(*) FROM (
                        SELECT device, event_time, lag(event_time) OVER (PARTITION BY user_id ORDER BY event_time) AS previous
                        FROM clicks WHERE user_id IS NOT NULL)
                    GROUP BY device""",
                    clicks -> clicks.filter(col("user_id").isNotNull())
                            .window(HISTORY, lag(col("event_time"), 1).as("previous"))
                            .groupBy("device")
                            .aggregate(
                                    count().filter(col("previous")
                                                    .isNull()
                                                    .or(col("event_time")
                                                            .minus(col("previous"))
                                                            .gt(Duration.ofMinutes(30))))
                                            .as("sessions"),
                                    VIEWS),
                    "device"),
            // 21: each user's mean dwell time over the last seven days
            sorted(
                    """
                    SELECT device, avg(recent), max(recent) FROM (
                        SELECT device, avg(dwell_ms) OVER (
                            PARTITION BY user_id ORDER BY event_time RANGE INTERVAL 7 DAY PRECEDING) AS recent
                        FROM clicks WHERE user_id IS NOT NULL)
                    GROUP BY device""",
                    clicks -> clicks.filter(col("user_id").isNotNull())
                            .window(
                                    HISTORY,
                                    sliding(mean("dwell_ms"), WindowFrame.range(Duration.ofDays(-7), 0))
                                            .as("recent"))
                            .groupBy("device")
                            .aggregate(mean("recent"), max("recent")),
                    "device"),
            // 22: exact quantiles
            sorted(
                    "SELECT region, median(dwell_ms), quantile_cont(dwell_ms, 0.95) FROM clicks GROUP BY region",
                    clicks -> clicks.groupBy("region").aggregate(median("dwell_ms"), quantile("dwell_ms", 0.95)),
                    "region"),
            // 23: a pivot
            sorted(
                    """
                    PIVOT (SELECT region, device, dwell_ms FROM clicks) ON device IN (0, 1, 2, 3, 4, 5)
                    USING avg(dwell_ms) GROUP BY region""",
                    clicks -> clicks.groupBy("region")
                            .pivot("device", 0, 1, 2, 3, 4, 5)
                            .aggregate(mean("dwell_ms")),
                    "region"),
            // 24: subtotals
            query(
                    """
                    SELECT region, device, grouping(region, device) AS level, count(*), sum(revenue) FROM clicks
                    GROUP BY ROLLUP (region, device) ORDER BY level, region, device""",
                    clicks -> clicks.rollup("region", "device")
                            .aggregate(grouping("region", "device").as("level"), VIEWS, sum("revenue"))
                            .sort(
                                    col("level").asc(),
                                    col("region").asc(),
                                    col("device").asc()),
                    "level",
                    "region",
                    "device"),
            // 25: the hosts that are reached from a shop's pages
            top(
                    """
                    SELECT split_part(url, '/', 3) AS host, count(*) AS views FROM clicks
                    WHERE split_part(referrer, '/', 4) = 'shop' GROUP BY host""",
                    clicks -> clicks.filter(col("referrer").splitPart("/", 4).eq("shop"))
                            .groupBy(col("url").urlHost().as("host"))
                            .aggregate(VIEWS),
                    "views",
                    "host"),
            // 26: a case-blind search, with the pages under pseudonyms
            top(
                    "SELECT md5(url) AS page, count(*) AS views FROM clicks WHERE title ILIKE '%ПОГОДА%' GROUP BY page",
                    clicks -> clicks.filter(col("title").ilike("%ПОГОДА%"))
                            .groupBy(col("url").md5().as("page"))
                            .aggregate(VIEWS),
                    "views",
                    "page"),
            // 27: statistics by bands of dwell time
            sorted(
                    """
                    SELECT CASE WHEN dwell_ms < 1000 THEN 'glance' WHEN dwell_ms < 30000 THEN 'read' ELSE 'stay' END AS band,
                        corr(dwell_ms, ln(dwell_ms + 1)), arg_min(site_id, event_time), avg(greatest(revenue, 1)) FILTER (NOT is_bot)
                    FROM clicks WHERE dwell_ms IS NOT NULL GROUP BY band""",
                    clicks -> clicks.filter(col("dwell_ms").isNotNull())
                            .groupBy(when(col("dwell_ms").lt(1000), "glance")
                                    .when(col("dwell_ms").lt(30_000), "read")
                                    .otherwise("stay")
                                    .as("band"))
                            .aggregate(
                                    correlation(
                                            col("dwell_ms"),
                                            col("dwell_ms").plus(1).ln()),
                                    argMin("site_id", "event_time"),
                                    mean(Expr.greatest(col("revenue"), 1))
                                            .filter(col("is_bot").not())),
                    "band"));

    private AnalyticsQueries() {}
}
