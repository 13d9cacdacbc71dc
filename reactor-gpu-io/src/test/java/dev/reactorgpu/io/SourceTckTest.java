package dev.reactorgpu.io;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.testing.Numbers;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.reactivestreams.Publisher;
import org.reactivestreams.tck.PublisherVerification;
import org.reactivestreams.tck.TestEnvironment;
import org.testng.annotations.AfterClass;
import org.testng.annotations.BeforeClass;

public class SourceTckTest extends PublisherVerification<GpuTable> {
    private static final int FILES = 100;
    /** Each file then fills most of a batch. */
    private static final int ROWS = 100_000;

    private Path folder;
    private List<WrittenFile> files;
    private Rig rig;

    public SourceTckTest() {
        super(new TestEnvironment(5000, 100, 20));
    }

    @BeforeClass
    public void open() throws IOException {
        rig = Rig.open(BackendKind.AUTO, builder -> builder.deviceMemory(24L * 10 * ROWS));
        folder = Files.createTempDirectory("tck");
        files = ParquetSink.to(folder)
                .maxFileRows(ROWS)
                .write(Numbers.tables(rig, FILES, ROWS))
                .block()
                .files();
    }

    @AfterClass
    public void close() {
        rig.closeOnceAbandonedStagesAreStopped();
        org.assertj.core.util.Files.delete(folder.toFile());
    }

    @Override
    public long maxElementsFromPublisher() {
        return FILES;
    }

    /** A source always emits a table, so there is none that is empty. */
    @Override
    public Publisher<GpuTable> createPublisher(long elements) {
        if (elements == 0) {
            throw new org.testng.SkipException("A source emits at least one table");
        }
        String[] paths = files.stream().limit(elements).map(WrittenFile::path).toArray(String[]::new);
        return rig.stoppable(ParquetSource.of(paths).read(rig.gpu)).doOnNext(GpuTable::close);
    }

    @Override
    public Publisher<GpuTable> createFailedPublisher() {
        return ParquetSource.of(folder.resolve("missing")).read(rig.gpu);
    }
}
