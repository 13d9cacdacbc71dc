package dev.reactorgpu.io;

import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.internal.util.Counters;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Compression on a real GPU. */
class DeviceCompressionTest {
    private static final Schema DOCUMENTS = schema(field("text", STRING), listOf("vector", FLOAT32));

    private final Random random = new Random(1);
    private final List<String> words = Stream.generate(() -> Long.toString(random.nextInt(1 << 30), 36))
            .limit(2000)
            .toList();

    @TempDir
    Path folder;

    private record Written(long bytes, long pagesOnDevice, long pagesOnHost) {}

    @BeforeEach
    void needsAGpu() {
        Rig.assumeGpu();
    }

    private String text(int count) {
        return Stream.generate(() -> words.get(random.nextInt(1 + random.nextInt(words.size()))))
                .limit(count)
                .collect(Collectors.joining(" "));
    }

    private List<List<Object>> documents() {
        return IntStream.range(0, 3000)
                .mapToObj(n -> row(
                        n % 50 == 7 ? null : text(400),
                        Stream.generate(() -> (float) random.nextGaussian())
                                .limit(768)
                                .toList()))
                .toList();
    }

    private Written write(BackendKind kind, long memory, Compression codec, Schema schema, List<List<Object>> rows)
            throws IOException {
        try (Rig rig = Rig.open(kind, builder -> builder.deviceMemory(memory))) {
            WrittenFile file = ParquetSink.to(folder)
                    .mode(WriteMode.OVERWRITE)
                    .compression(codec)
                    .write(rig.tables(schema, rows, rows.size() / 7))
                    .block()
                    .files()
                    .get(0);
            assertThat(ParquetJava.read(file.path(), schema).equals(rows))
                    .as("parquet-java reads the rows")
                    .isTrue();
            assertThat(rig.rows(ParquetSource.of(folder).read(rig.gpu)).equals(rows))
                    .as("our source reads the rows")
                    .isTrue();
            new PageIndexes(file.path()).check();
            Counters counters = Internals.engine(rig.gpu).counters();
            return new Written(
                    file.byteSize(),
                    counters.get(Counter.DEVICE_COMPRESSED_PAGES),
                    counters.get(Counter.HOST_COMPRESSED_PAGES));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "SNAPPY", "ZSTD"})
    void documentsAreCompressedOnTheDeviceAboutAsWellAsOnTheHost(Compression codec) throws IOException {
        List<List<Object>> rows = documents();
        Written onDevice = write(BackendKind.GPU, 8L << 30, codec, DOCUMENTS, rows);
        assertThat(onDevice.pagesOnDevice).isGreaterThan(50);
        assertThat(onDevice.pagesOnHost).isZero();
        Written onHost = write(BackendKind.CPU, 8L << 30, codec, DOCUMENTS, rows);
        assertThat((double) onDevice.bytes / onHost.bytes).isLessThanOrEqualTo(codec == Compression.ZSTD ? 1.05 : 1.1);
    }

    @ParameterizedTest
    @EnumSource(names = {"AUTO", "ZSTD"})
    void chunksThatCudfEncodedAreCompressedOnTheDevice(Compression codec) throws IOException {
        Schema schema = schema(field("n", INT64), field("noise", INT64), field("text", STRING));
        List<List<Object>> rows = IntStream.range(0, 200_000)
                .mapToObj(n -> row(n % 9 == 0 ? null : (long) n, random.nextLong(), text(4)))
                .toList();
        Written written = write(BackendKind.GPU, 8L << 30, codec, schema, rows);
        assertThat(written.pagesOnDevice).isPositive();
        assertThat(written.pagesOnHost).isZero();
    }

    @Test
    void theHostCompressesWhenTheDeviceHasNoRoom() throws IOException {
        Written written = write(BackendKind.GPU, 96L << 20, Compression.ZSTD, DOCUMENTS, documents());
        assertThat(written.pagesOnDevice).isZero();
        assertThat(written.pagesOnHost).isPositive();
    }
}
