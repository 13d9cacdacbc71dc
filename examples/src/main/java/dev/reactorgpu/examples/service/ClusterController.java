package dev.reactorgpu.examples.service;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Vectors;
import dev.reactorgpu.spring.PipelineLimiter;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;
import reactor.core.publisher.FluxSink;
import reactor.core.publisher.Mono;

/** Partitions a dataset by the nearest centroid of its vectors, and reports the progress as server-sent events. */
@RestController
final class ClusterController {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterController.class);

    /** A column of the dataset, the dataset of centroids, and the new dataset. */
    record Job(String vector, String centroids, String into) {}

    record Progress(long rows) {}

    record Failure(String message) {}

    private final GpuContext gpu;
    private final Datasets datasets;
    private final PipelineLimiter limiter;

    ClusterController(GpuContext gpu, Datasets datasets, PipelineLimiter limiter) {
        this.gpu = gpu;
        this.datasets = datasets;
        this.limiter = limiter;
    }

    /** A slow client misses some progress but does not hold the job back. One that hangs up cancels it. */
    @PostMapping(path = "/datasets/{name}/clusters", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
    Flux<ServerSentEvent<Record>> cluster(@PathVariable String name, @RequestBody Job job) {
        if (job.vector() == null || job.centroids() == null || job.into() == null) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "A job needs vector, centroids and into.");
        }
        return Flux.create(
                events -> {
                    AtomicLong rows = new AtomicLong();
                    IntConsumer progress = more -> events.next(event("progress", new Progress(rows.addAndGet(more))));
                    events.onDispose(limiter.limit(run(name, job, progress))
                            .map(result -> event("done", Written.of(result)))
                            .onErrorMap(datasets::explain)
                            // After the first event it is too late for a status.
                            .onErrorResume(failure -> rows.get() > 0, failure -> Mono.just(failed(failure)))
                            .contextWrite(events.contextView())
                            .subscribe(events::next, events::error, events::complete));
                },
                FluxSink.OverflowStrategy.LATEST);
    }

    private Mono<WriteResult> run(String name, Job job, IntConsumer progress) {
        Mono<Centroids> centroids = datasets.source(job.centroids()).flatMap(source -> Centroids.read(source, gpu));
        return datasets.sink(job.into())
                .flatMap(sink -> datasets.source(name)
                        .zipWhen(source -> centroids)
                        .flatMapMany(found ->
                                found.getT1().read(gpu).transform(Vectors.nearestCentroid(job.vector(), found.getT2())))
                        .doOnNext(table -> progress.accept(table.rowCount()))
                        .as(sink.partitionBy(Vectors.CENTROID)::write));
    }

    private static ServerSentEvent<Record> failed(Throwable failure) {
        LOG.warn("A clustering job failed.", failure);
        String reason = failure instanceof ResponseStatusException status ? status.getReason() : null;
        return event("failed", new Failure(reason != null ? reason : "The server's log has the reason."));
    }

    private static ServerSentEvent<Record> event(String type, Record data) {
        return ServerSentEvent.builder(data).event(type).build();
    }
}
