package dev.reactorgpu.io;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.reactivestreams.Subscriber;
import org.reactivestreams.tck.SubscriberBlackboxVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;

public class SinkTckTest extends SubscriberBlackboxVerification<GpuTable> {
    private final Queue<ParquetSubscriber> subscribers = new ConcurrentLinkedQueue<>();
    private final Queue<GpuTable> tables = new ConcurrentLinkedQueue<>();
    private Path folder;
    private Rig rig;

    public SinkTckTest() {
        super(new TestEnvironment(5000, 100, 20));
    }

    @BeforeClass
    public void open() throws IOException {
        rig = Rig.open(BackendKind.AUTO);
        folder = Files.createTempDirectory("tck");
    }

    @AfterClass
    public void close() {
        subscribers.forEach(ParquetSubscriber::dispose);
        tables.forEach(GpuTable::close);
        rig.close();
        org.assertj.core.util.Files.delete(folder.toFile());
    }

    @Override
    public Subscriber<GpuTable> createSubscriber() {
        ParquetSubscriber subscriber =
                ParquetSink.to(folder.resolve("out" + subscribers.size())).subscriber();
        subscribers.add(subscriber);
        return subscriber;
    }

    @Override
    public GpuTable createElement(int element) {
        GpuTable table = Numbers.table(rig, element, 1);
        tables.add(table);
        return table;
    }
}
