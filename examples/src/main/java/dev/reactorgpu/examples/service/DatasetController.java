package dev.reactorgpu.examples.service;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.mean;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.spring.PipelineLimiter;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Queries, exports and ingests. The codecs close the tables of a response, and the sink those of a request. */
@RestController
@RequestMapping("/datasets/{name}")
final class DatasetController {
    private final GpuContext gpu;
    private final Datasets datasets;
    private final ColumnCaches caches;
    private final PipelineLimiter limiter;

    DatasetController(GpuContext gpu, Datasets datasets, ColumnCaches caches, PipelineLimiter limiter) {
        this.gpu = gpu;
        this.datasets = datasets;
        this.caches = caches;
        this.limiter = limiter;
    }

    @GetMapping(path = "/summary", produces = MediaType.APPLICATION_JSON_VALUE)
    Flux<GpuTable> summary(@PathVariable String name, @RequestParam String by, @RequestParam String of) {
        return caches.columns(name, by, of)
                .flatMapMany(rows -> rows.groupBy(by)
                        .aggregate(count().as("rows"), sum(of).as("sum"), mean(of).as("mean"))
                        .sort(col(by).asc())
                        .toFlux(gpu))
                .onErrorMap(datasets::explain);
    }

    /** An Arrow stream, unless {@code Accept} asks for JSON, NDJSON or CSV. */
    @GetMapping
    Flux<GpuTable> export(@PathVariable String name, @RequestParam(defaultValue = "") String[] columns) {
        return datasets.source(name)
                .flatMapMany(source -> (columns.length == 0 ? source : source.select(columns)).read(gpu))
                .onErrorMap(datasets::explain);
    }

    /** The limiter is around the whole write, so that its place is kept until the commit. */
    @PostMapping
    Mono<Written> ingest(
            @PathVariable String name,
            @RequestParam(defaultValue = "") String[] partitionBy,
            @RequestBody Flux<GpuTable> tables) {
        return limiter.limit(datasets.sink(name)
                        .flatMap(sink -> sink.partitionBy(partitionBy)
                                .mode(WriteMode.APPEND)
                                .write(tables)))
                .map(Written::of)
                .onErrorMap(datasets::explain);
    }
}
