package dev.reactorgpu;

import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.TablesVerification;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

public class MapTckTest extends TablesVerification {

    @Override
    public Publisher<GpuTable> createPublisher(long elements) {
        return rig.stoppable(Numbers.tables(rig, elements, 1)).doOnNext(GpuTable::close);
    }

    @Override
    public Publisher<GpuTable> createFailedPublisher() {
        return Flux.<GpuTable>error(new IllegalStateException()).transform(GpuFlux.map(() -> Numbers.IDENTITY));
    }
}
