package dev.reactorgpu.examples.sales;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.JoinOn.on;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.MicroBatches;
import dev.reactorgpu.StreamPosition;
import dev.reactorgpu.io.CommitTrigger;
import dev.reactorgpu.io.CsvSource;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.WriteMode;
import dev.reactorgpu.ops.EventTime;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.JoinType;
import dev.reactorgpu.ops.TimeWindow;
import java.time.Duration;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.CommandLineRunner;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;

/** Two pipelines that never end. Each has its own consumer, and goes on from the position in its own dataset. */
@Component
final class SalesPipelines implements CommandLineRunner, DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(SalesPipelines.class);

    private final GpuContext gpu;
    private final SalesTopic topic;
    private final SalesSettings settings;
    private final ParquetSink events;
    private final ParquetSink totals;
    private final Disposable.Composite running = Disposables.composite();

    SalesPipelines(GpuContext gpu, SalesTopic topic, SalesSettings settings) {
        this.gpu = gpu;
        this.topic = topic;
        this.settings = settings;
        events = ParquetSink.to(settings.events()).mode(WriteMode.APPEND).partitionBy("category");
        totals = ParquetSink.to(settings.totals()).mode(WriteMode.APPEND);
    }

    @Override
    public void run(String... arguments) {
        running.add(land(events, this::enriched));
        running.add(land(totals, this::perMinute));
    }

    private Frame enriched(StreamPosition from) {
        Flux<GpuTable> sales = topic.after(from)
                .transform(MicroBatches.of(gpu, Sale.class).offsets(Sale::partition, Sale::offset, from));
        return Frame.from(sales).join(Frame.scan(CsvSource.of(settings.products())), JoinType.LEFT, on("product"));
    }

    private Frame perMinute(StreamPosition from) {
        EventTime time = EventTime.of("at")
                .allowedLateness(Duration.ofSeconds(10))
                .partitionedBy("partition", topic.partitionCount())
                .idleAfter(Duration.ofMinutes(2));
        return enriched(from)
                .groupBy("category")
                .window(TimeWindow.tumbling(Duration.ofMinutes(1)), time)
                .aggregate(count().as("sales"), sum("cents").as("cents"));
    }

    /** After a failure it asks for the position again, as a restarted process does. */
    private Disposable land(ParquetSink sink, Function<StreamPosition, Frame> rows) {
        CommitTrigger trigger = CommitTrigger.every(settings.commitEvery()).orRows(1_000_000);
        return sink.position()
                .flatMapMany(from -> sink.writeRolling(rows.apply(from).toFlux(gpu), trigger))
                .doOnError(error -> LOG.error("A pipeline failed, and will start again.", error))
                .retryWhen(Retry.fixedDelay(Long.MAX_VALUE, Duration.ofSeconds(5)))
                .subscribe(commit -> LOG.debug("Committed {}", commit));
    }

    @Scheduled(fixedDelayString = "${sales.compact-every:10m}")
    Mono<Void> compact() {
        return Flux.just(events, totals)
                .concatMap(sink -> sink.compact(gpu))
                .doOnNext(result -> LOG.info("Compacted: {}", result))
                .then();
    }

    /** The starter has ended the running writes by now. This stops a pipeline that waits for its retry. */
    @Override
    public void destroy() {
        running.dispose();
    }
}
