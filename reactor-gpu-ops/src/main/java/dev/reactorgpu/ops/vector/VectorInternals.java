package dev.reactorgpu.ops.vector;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import java.util.function.BiFunction;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** What a cluster needs of the vector operators. It is not part of the API. */
public final class VectorInternals {
    private VectorInternals() {}

    /** Fits with the cluster's ways to cache a frame under a name, and to run one. */
    public static Mono<KMeans.Result> fit(
            KMeans kMeans,
            Frame rows,
            BiFunction<Frame, String, FrameCache> caching,
            Function<Frame, Flux<GpuTable>> running) {
        return Mono.defer(() -> new DistributedKMeans(kMeans.settings(), caching, running).fit(rows))
                .map(KMeans::result);
    }
}
