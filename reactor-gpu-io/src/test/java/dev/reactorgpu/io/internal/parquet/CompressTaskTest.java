package dev.reactorgpu.io.internal.parquet;

import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.util.Counter;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.internal.encode.PageBatch;
import dev.reactorgpu.io.internal.encode.PageCompressor;
import dev.reactorgpu.io.internal.journal.JournalProtocol;
import dev.reactorgpu.io.internal.listing.FileFormat;
import dev.reactorgpu.io.internal.parquet.CompressionLog.HostReason;
import dev.reactorgpu.io.internal.storage.S3Settings;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.storage.StoredFile;
import dev.reactorgpu.io.internal.write.ExistingFile;
import dev.reactorgpu.io.internal.write.FolderTarget;
import dev.reactorgpu.io.internal.write.OutputFormat;
import dev.reactorgpu.io.internal.write.RowGroupEncoder;
import dev.reactorgpu.io.internal.write.WriteJob;
import dev.reactorgpu.io.internal.write.WritePlan;
import dev.reactorgpu.io.internal.write.WriteSpec;
import dev.reactorgpu.testing.Rig;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The way of pages to a device and back, on the CPU backend. */
class CompressTaskTest {
    private static final Schema SCHEMA = schema(field("n", INT64), field("text", STRING), listOf("vector", FLOAT32));
    private static final long MIB = 1 << 20;

    /** Enough for three tasks of the host. */
    private static final List<List<Object>> MANY = rows(6000, n -> 10_000);

    private static final List<List<Object>> SOME = MANY.subList(0, 600);

    @TempDir
    Path folder;

    private static List<List<Object>> rows(int count, IntUnaryOperator textBytes) {
        Random random = new Random(1);
        return IntStream.range(0, count)
                .mapToObj(n -> row(
                        (long) n,
                        n % 50 == 7 ? null : "%09d ".formatted(n).repeat(textBytes.applyAsInt(n) / 10),
                        Stream.generate(random::nextFloat).limit(20).toList()))
                .toList();
    }

    private static final class Format implements OutputFormat<ParquetRowGroup> {
        private final ParquetOutputFormat options;
        private final PageCompressor compressor;
        private CompressionLog log;

        Format(CompressionCodec codec, long maxValues, PageCompressor compressor) {
            options = new ParquetOutputFormat(codec, maxValues);
            this.compressor = compressor;
        }

        @Override
        public FileFormat fileFormat() {
            return options.fileFormat();
        }

        @Override
        public ExistingFile readExisting(Storage storage, StoredFile file) {
            return options.readExisting(storage, file);
        }

        @Override
        public RowGroupEncoder<ParquetRowGroup> newEncoder(Engine engine, WriteSpec spec, WritePlan plan) {
            log = new CompressionLog(engine.counters(), spec.root());
            return new ParquetEncoder(engine, spec, plan, options, new FooterTemplate(plan), compressor, log);
        }
    }

    private record Pages(long onDevice, long onHost, Set<HostReason> reasons) {}

    private Pages roundTrip(List<List<Object>> rows, CompressionCodec codec, PageCompressor compressor) {
        return roundTrip(rows, new Format(codec, Integer.MAX_VALUE, compressor));
    }

    /** Writes row groups of at most 6 MiB, and one table, so that all are in one bucket. */
    private Pages roundTrip(List<List<Object>> rows, Format format) {
        WriteSpec spec = new WriteSpec(
                folder.toString(),
                List.of(),
                WriteSpec.Mode.OVERWRITE,
                format,
                new FolderTarget(JournalProtocol.INSTANCE),
                25 * MIB,
                Long.MAX_VALUE,
                4,
                S3Settings.DEFAULTS,
                "default",
                null);
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            WriteJob.run(spec, Internals.claim(rig.tables(SCHEMA, rows, rows.size())), new Scope(), spec.newReadSet())
                    .block();
            assertThat(rig.rows(ParquetSource.of(folder).read(rig.gpu)).equals(rows))
                    .as("the rows come back in order")
                    .isTrue();
            Engine engine = Internals.engine(rig.gpu);
            return new Pages(
                    engine.counters().get(Counter.DEVICE_COMPRESSED_PAGES),
                    engine.counters().get(Counter.HOST_COMPRESSED_PAGES),
                    format.log.reasons());
        }
    }

    @Test
    void aBucketTakesOneCallWithFewUploadsAndSmallPages() {
        HostCompressor compressor = new HostCompressor();
        Pages pages = roundTrip(MANY, CompressionCodec.ZSTD, compressor);
        assertThat(compressor.calls).singleElement().satisfies(batch -> {
            assertThat(batch.pages()).hasSize((int) pages.onDevice).hasSizeGreaterThan(400);
            assertThat(batch.uploads()).hasSizeLessThan(30);
            assertThat(batch.uploadBytes()).isLessThanOrEqualTo(batch.pageBytes());
            assertThat(batch.largestPage()).isLessThanOrEqualTo(128 << 10);
        });
    }

    @Test
    void aCallThatIsTooLargeForTheDeviceIsDivided() {
        HostCompressor compressor = new HostCompressor() {
            @Override
            public long deviceBytes(PageBatch batch) {
                return batch.pageBytes() > 40 * MIB ? Long.MAX_VALUE : 0;
            }
        };
        assertThat(roundTrip(MANY, null, compressor).onDevice).isGreaterThan(400);
        assertThat(compressor.calls).hasSize(2).allMatch(batch -> batch.codec() == CompressionCodec.SNAPPY);
    }

    @Test
    void theHostCompressesThePagesThatTheDeviceCouldNot() {
        Pages all = roundTrip(SOME, CompressionCodec.SNAPPY, new HostCompressor());
        Pages some = roundTrip(SOME, CompressionCodec.SNAPPY, new HostCompressor() {
            @Override
            boolean fails(int page) {
                return page == 0 || page == 17;
            }
        });
        assertThat(some.onDevice).isEqualTo(all.onDevice - 2);
        assertThat(some.onHost).isEqualTo(all.onHost + 2);
        assertThat(some.reasons).contains(HostReason.DEVICE_FAILED);
        assertThat(all.reasons).doesNotContain(HostReason.DEVICE_FAILED);
    }

    @Test
    void theHostCompressesWhatIsTooLittleOrTooMuchForACall() {
        HostCompressor compressor = new HostCompressor();
        assertThat(roundTrip(MANY.subList(0, 100), CompressionCodec.ZSTD, compressor).reasons)
                .containsExactly(HostReason.FEW_BYTES);
        assertThat(roundTrip(SOME, CompressionCodec.UNCOMPRESSED, compressor)).isEqualTo(new Pages(0, 0, Set.of()));
        assertThat(compressor.calls).isEmpty();

        Pages pages = roundTrip(SOME, CompressionCodec.ZSTD, new HostCompressor() {
            @Override
            public long deviceBytes(PageBatch batch) {
                return Long.MAX_VALUE;
            }
        });
        assertThat(pages.onDevice).isZero();
        assertThat(pages.onHost).isGreaterThan(40);
        assertThat(pages.reasons).contains(HostReason.NO_DEVICE_MEMORY);
    }

    @Test
    void theHostCompressesWhenTheDeviceRunsOutOfMemory() {
        Pages pages = roundTrip(SOME, CompressionCodec.SNAPPY, new HostCompressor() {
            @Override
            public CompressedPages compress(PageBatch batch, LongFunction<ArrowBuf> memory) {
                memory.apply(100).close();
                throw new org.apache.arrow.memory.OutOfMemoryException("full");
            }
        });
        assertThat(pages.onDevice).isZero();
        assertThat(pages.onHost).isGreaterThan(40);
        assertThat(pages.reasons).contains(HostReason.NO_DEVICE_MEMORY);
    }

    @Test
    void aRowGroupThatTurnsOutTooLargeForAFileIsHalved() {
        Pages pages = roundTrip(SOME, new Format(CompressionCodec.SNAPPY, 2 * MIB, new HostCompressor()));
        assertThat(pages.onDevice).isPositive();
        assertThat(pages.reasons).contains(HostReason.HALVED_ROW_GROUP);
        assertThat(folder.toFile().list((parent, name) -> name.endsWith(".parquet")))
                .hasSize(4);
    }

    @Test
    void theHostCompressesAChunkWithAHugePage() {
        Pages pages = roundTrip(rows(2, n -> 2_500_000), CompressionCodec.SNAPPY, new HostCompressor());
        assertThat(pages.onDevice).isZero();
        assertThat(pages.reasons).contains(HostReason.PAGE_SIZE);
    }

    @Test
    void aFailedCallEndsTheWriteAndFreesEverything() {
        HostCompressor failing = new HostCompressor() {
            @Override
            public CompressedPages compress(PageBatch batch, LongFunction<ArrowBuf> memory) {
                throw new IllegalStateException("broken");
            }
        };
        assertThatThrownBy(() -> roundTrip(SOME, CompressionCodec.SNAPPY, failing))
                .hasMessage("broken")
                .satisfies(error -> assertThat(error.getSuppressed()).noneMatch(AssertionError.class::isInstance));
    }
}
