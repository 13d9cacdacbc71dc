package dev.reactorgpu.testing;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;

/** The Reactive Streams TCK for a flux of tables, in a context that must end empty. */
public abstract class TablesVerification extends PublisherVerification<GpuTable> {
    protected Rig rig;

    protected TablesVerification() {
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
}
