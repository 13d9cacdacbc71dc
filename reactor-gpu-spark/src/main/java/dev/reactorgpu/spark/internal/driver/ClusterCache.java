package dev.reactorgpu.spark.internal.driver;

import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.cache.CacheSource;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.spark.api.java.JavaSparkContext;
import reactor.core.publisher.Mono;

/** A cache whose rows lie in the executors' contexts. */
public final class ClusterCache extends CacheSource<ClusterCacheVersion> {
    private final JavaSparkContext spark;
    private final ClusterSettings settings;
    private final Consumer<List<Measured>> report;
    private final UnresolvedPlan plan;

    public ClusterCache(
            String name,
            UnresolvedPlan plan,
            JavaSparkContext spark,
            ClusterSettings settings,
            Consumer<List<Measured>> report) {
        super(name);
        this.plan = plan;
        this.spark = spark;
        this.settings = settings;
        this.report = report;
    }

    @Override
    protected Mono<Boolean> read(Predicate<ClusterCacheVersion> replace) {
        return ClusterRun.of(spark, settings, report, run -> run.cache(plan, name(), replace))
                .single();
    }
}
