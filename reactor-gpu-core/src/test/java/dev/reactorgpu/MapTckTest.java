package dev.reactorgpu;

import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import org.reactivestreams.Publisher;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;
import reactor.core.publisher.Flux;

public class MapTckTest extends PublisherVerification<GpuTable> {
    private Rig rig;

    public MapTckTest() {
        super(new TestEnvironment(5000, 100, 20));
    }

    @BeforeClass
    public void open() {
        rig = Rig.open(BackendKind.AUTO);
    }

    @AfterClass
    public void close() {
        rig.closeOnceAbandonedStagesAreStopped();
    }

    @Override
    public Publisher<GpuTable> createPublisher(long elements) {
        return rig.stoppable(Numbers.tables(rig, elements, 1)).doOnNext(GpuTable::close);
    }

    @Override
    public Publisher<GpuTable> createFailedPublisher() {
        return Flux.<GpuTable>error(new IllegalStateException()).transform(GpuFlux.map(() -> Numbers.IDENTITY));
    }
}
