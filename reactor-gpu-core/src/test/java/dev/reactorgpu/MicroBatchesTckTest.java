package dev.reactorgpu;

import dev.reactorgpu.testing.TablesVerification;
import java.time.Duration;
import java.util.stream.LongStream;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

public class MicroBatchesTckTest extends TablesVerification {
    record Count(long n) {}

    /** The first table has no record. Since there always is one, the test of an empty publisher is skipped. */
    @Override
    public Publisher<GpuTable> createPublisher(long elements) {
        Flux<Count> records =
                Flux.fromStream(() -> LongStream.range(1, elements).mapToObj(Count::new));
        MicroBatches<Count> batches =
                MicroBatches.of(rig.gpu, Count.class).maxRows(1).maxDelay(Duration.ofDays(1));
        return rig.stoppable(records.transform(batches)).doOnNext(GpuTable::close);
    }

    @Override
    public Publisher<GpuTable> createFailedPublisher() {
        GpuContext closed = GpuContext.builder().backend(BackendKind.CPU).build();
        try (closed) {
            return Flux.<Count>never().transform(MicroBatches.of(closed, Count.class));
        }
    }
}
