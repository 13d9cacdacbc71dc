package dev.reactorgpu.io.internal.arrow;

import static dev.reactorgpu.io.internal.arrow.Messages.encoded;
import static dev.reactorgpu.testing.Fields.FLOAT64;
import static dev.reactorgpu.testing.Fields.INT32;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.STRING;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.io.ArrowSource;
import dev.reactorgpu.io.internal.stream.BodyOptions;
import dev.reactorgpu.io.internal.stream.InvalidInputException;
import dev.reactorgpu.io.internal.stream.Ipc;
import dev.reactorgpu.io.internal.stream.SizeLimit;
import dev.reactorgpu.io.internal.stream.TooLargeException;
import dev.reactorgpu.testing.Rig;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.arrow.compression.CommonsCompressionFactory;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.compression.CompressionUtil.CodecType;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.FieldSource;
import reactor.core.publisher.Flux;

/** Bodies that are smaller than their tables: with dictionaries, views or compression. */
class EncodedBodiesTest {
    static final List<String> FOREIGN =
            List.of("lz4.feather", "zstd.arrow", "replaced.arrows", "deltas.arrows", "polars.ipc", "polars-lz4.ipc");
    private static final BodyOptions ANY_SIZE = new BodyOptions(null, SizeLimit.NONE, SizeLimit.NONE);
    private static final BodyOptions LIMITED =
            new BodyOptions(null, new SizeLimit("the batch limit", 64 << 10), new SizeLimit("the total", 128 << 10));

    @AutoClose
    private final Rig rig = Rig.open(BackendKind.CPU);

    private final BufferAllocator host = Internals.engine(rig.gpu).hostAllocator();

    @AfterEach
    void noBufferIsLeft() {
        rig.assertNothingIsHeld();
        assertThat(host.getAllocatedMemory()).isZero();
    }

    @ParameterizedTest
    @FieldSource("FOREIGN")
    void aBodyOfPyarrowOrPolarsHasTheRowsOfTheSameFile(String name) throws Exception {
        assertThat(rig.rows(decode(Files.readAllBytes(foreign(name)), LIMITED)))
                .hasSize(30)
                .isEqualTo(rig.rows(ArrowSource.of(foreign(name)).read(rig.gpu)));
    }

    @ParameterizedTest
    @FieldSource("FOREIGN")
    void aCancelFreesTheDictionariesAndTheFile(String name) throws Exception {
        assertThat(rig.rows(decode(Files.readAllBytes(foreign(name)), LIMITED).take(1)))
                .isNotEmpty();
    }

    /** The format has no checksum, so some damage gives other valid values. */
    @ParameterizedTest
    @FieldSource("FOREIGN")
    void damageGivesTablesOrBlamesTheSender(String name) throws Exception {
        byte[] whole = Files.readAllBytes(foreign(name));
        Random random = new Random(19);
        int refused = 0;
        for (int round = Integer.getInteger("mutations", 60); round > 0; round--) {
            byte[] damaged = whole.clone();
            damaged[random.nextInt(damaged.length)] ^= (byte) (1 << random.nextInt(8));
            try {
                drain(damaged, LIMITED);
            } catch (InvalidInputException | TooLargeException e) {
                refused++;
            }
        }
        assertThat(refused).isPositive();
        assertThatThrownBy(() -> drain(Arrays.copyOf(whole, whole.length - 9), LIMITED))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("cut short");
    }

    @Test
    void declaredColumnsAreChosenWidenedOrNull() throws Exception {
        BodyOptions declared = new BodyOptions(
                schema(field("kind", STRING), listOf("pair", FLOAT64), field("absent", INT32)),
                SizeLimit.NONE,
                SizeLimit.NONE);
        assertThat(rig.rows(decode(Files.readAllBytes(foreign("deltas.arrows")), declared)))
                .hasSize(30)
                .endsWith(row("kind 2", row(29.0, -29.0), null));
    }

    @Test
    void eachBatchSeesTheDeltasAndReplacementsBeforeIt() throws IOException {
        Random random = new Random(3);
        Messages stream = new Messages(rig.allocator, encoded("s", STRING));
        List<String> entries = new ArrayList<>();
        List<List<Object>> expected = new ArrayList<>();
        for (int batch = 0; batch < 100; batch++) {
            boolean isDelta = batch % 40 != 0;
            List<String> added = random.ints(isDelta ? random.nextInt(4) : 200)
                    .mapToObj(Integer::toString)
                    .toList();
            if (!isDelta) {
                entries.clear();
            }
            entries.addAll(added);
            List<Long> indices = random.longs(batch == 70 ? 70_000 : random.nextInt(30), -1, entries.size())
                    .mapToObj(index -> index < 0 ? null : (Long) index)
                    .toList();
            indices.forEach(index -> expected.add(row(index == null ? null : entries.get(index.intValue()))));
            stream.dictionary(added, isDelta).batch(INT32, indices);
        }
        assertThat(rig.rows(decode(stream.end(), ANY_SIZE))).isEqualTo(expected);
    }

    @Test
    void aSmallDeltaDoesNotCopyALargeDictionary() {
        try (var large = rig.allocator.newChildAllocator("large", 0, Long.MAX_VALUE);
                var small = rig.allocator.newChildAllocator("small", 0, Long.MAX_VALUE);
                var many = Conversions.nulls(field("n", INT64), 100_000, large);
                var one = Conversions.nulls(field("n", INT64), 1, large);
                Dictionary empty = Dictionary.empty(field("n", INT64), large)) {
            Dictionary growing = empty.replacedBy(many, large);
            for (int i = 0; i < 1000; i++) {
                try (Dictionary before = growing) {
                    growing = before.extendedBy(one, small);
                }
            }
            growing.close();
            assertThat(small.getPeakMemoryAllocation()).isBetween(1L, many.bytes() / 10);
        }
    }

    @Test
    void anIndexOutsideOfItsDictionaryIsRefused() throws IOException {
        for (long index : new long[] {-1, 1}) {
            byte[] stream = new Messages(rig.allocator, encoded("s", STRING))
                    .dictionary(List.of("only"), false)
                    .batch(INT32, List.of(index))
                    .end();
            assertThatThrownBy(() -> drain(stream, LIMITED))
                    .isInstanceOf(InvalidInputException.class)
                    .hasMessageContaining("an index is outside of its dictionary");
        }
    }

    @Test
    void onlyColumnsOfOneTypeShareADictionary() throws IOException {
        drain(new Messages(rig.allocator, encoded("a", STRING), encoded("b", STRING)).end(), LIMITED);
        byte[] mixed = new Messages(rig.allocator, encoded("a", STRING), encoded("b", INT64)).end();
        assertThatThrownBy(() -> drain(mixed, LIMITED))
                .isInstanceOf(InvalidInputException.class)
                .hasMessageContaining("columns of different types share a dictionary");
    }

    @Test
    void aBatchThatItsDictionaryMakesTooLargeIsNeverAllocated() throws IOException {
        assertRefusedUnallocated(new Messages(rig.allocator, encoded("s", STRING))
                .dictionary(List.of("x".repeat(10_000)), false)
                .batch(INT32, nCopies(1000, 0L))
                .end());
    }

    @Test
    void aBatchWhoseViewsRepeatOneValueIsNeverAllocated() throws IOException {
        List<String> values = new ArrayList<>(nCopies(1000, "tiny"));
        values.set(0, "x".repeat(10_000));
        byte[] stream = new Messages(rig.allocator, field("s", ArrowType.Utf8View.INSTANCE))
                .views(values)
                .end();
        assertThat(rig.rows(decode(stream, LIMITED))).hasSize(1000);
        int views = find(stream, 10_000 | 0x78787878L << 32);
        for (int row = 1; row < values.size(); row++) {
            System.arraycopy(stream, views, stream, views + 16 * row, 16);
        }
        assertRefusedUnallocated(stream);
    }

    @Test
    void aBatchThatIsTooLargeOnceDecompressedIsNeverAllocated() throws IOException {
        assertRefusedUnallocated(zeroes(CodecType.ZSTD, 200_000, 1));
    }

    @ParameterizedTest
    @EnumSource(names = {"LZ4_FRAME", "ZSTD"})
    void theTotalCountsDecompressedBytes(CodecType codec) throws IOException {
        assertThat(rig.rows(decode(zeroes(codec, 500, 30), LIMITED))).isEqualTo(nCopies(15_000, row(0L)));
        assertThatThrownBy(() -> drain(zeroes(codec, 500, 35), LIMITED))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContaining("the body is larger than the total");
    }

    @ParameterizedTest
    @EnumSource(names = {"LZ4_FRAME", "ZSTD"})
    void aBufferWithAWrongDecompressedSizeIsRefused(CodecType codec) throws IOException {
        for (long claimed : new long[] {-2, 3992, 4008}) {
            byte[] stream = zeroes(codec, 500, 1);
            ByteBuffer.wrap(stream).order(ByteOrder.LITTLE_ENDIAN).putLong(find(stream, 4000), claimed);
            assertThatThrownBy(() -> drain(stream, LIMITED)).isInstanceOf(InvalidInputException.class);
        }
    }

    @Test
    void aPlainBodyCountsOnlyAsItWasSent() throws IOException {
        Messages stream = new Messages(rig.allocator, field("nothing", ArrowType.Null.INSTANCE));
        for (int i = 0; i < 40; i++) {
            stream.batch(ArrowType.Null.INSTANCE, nCopies(5000, null));
        }
        assertThat(rig.rows(decode(stream.end(), LIMITED))).hasSize(200_000);
    }

    @Test
    void deltasCannotGrowADictionaryPastTheBatchLimit() throws IOException {
        Messages stream = new Messages(rig.allocator, encoded("s", STRING));
        for (int i = 0; i < 70; i++) {
            stream.dictionary(List.of("x".repeat(1000)), i > 0);
        }
        assertThatThrownBy(() -> drain(stream.end(), LIMITED))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContaining("The sum of the dictionaries is larger than the batch limit");
    }

    @Test
    void aFileIsRefusedOnceItHasPassedTheBatchLimit() throws Exception {
        Flux<byte[]> endless = Flux.concat(
                Flux.just(Files.readAllBytes(foreign("polars.ipc"))),
                Flux.just(new byte[1000]).repeat());
        assertThatThrownBy(() -> rig.rows(ArrowStreams.decode(rig.gpu, endless, LIMITED)))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContainingAll("write_ipc_stream", "the batch limit");
    }

    private void assertRefusedUnallocated(byte[] stream) {
        assertThat(stream).hasSizeLessThan(64 << 10);
        assertThatThrownBy(() -> drain(stream, LIMITED))
                .isInstanceOf(TooLargeException.class)
                .hasMessageContaining("decoded, a record batch is larger than the batch limit");
        assertThat(host.getPeakMemoryAllocation()).isLessThan(1 << 20);
    }

    private byte[] zeroes(CodecType codec, int rows, int batches) throws IOException {
        Messages stream = new Messages(rig.allocator, field("n", INT64))
                .compressed(CommonsCompressionFactory.INSTANCE.createCodec(codec));
        for (int i = 0; i < batches; i++) {
            stream.batch(INT64, nCopies(rows, 0L));
        }
        return stream.end();
    }

    private static int find(byte[] stream, long value) {
        ByteBuffer bytes = ByteBuffer.wrap(stream).order(ByteOrder.LITTLE_ENDIAN);
        return IntStream.range(0, stream.length - Long.BYTES)
                .filter(at -> bytes.getLong(at) == value)
                .findFirst()
                .orElseThrow();
    }

    private static Path foreign(String name) throws Exception {
        return Path.of(EncodedBodiesTest.class.getResource("/arrow/" + name).toURI());
    }

    private void drain(byte[] body, BodyOptions options) {
        decode(body, options)
                .as(GpuFlux.use(tables -> tables.doOnNext(GpuTable::close).then()))
                .blockLast();
    }

    private Flux<GpuTable> decode(byte[] body, BodyOptions options) {
        return ArrowStreams.decode(rig.gpu, Ipc.chunks(body, 1000), options);
    }
}
