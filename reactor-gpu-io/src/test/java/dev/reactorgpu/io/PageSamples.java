package dev.reactorgpu.io;

import com.github.luben.zstd.ZstdCompressCtx;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.api.Binary;

/** Files from parquet-java that between them have every codec, encoding and shape that the GPU's kernels decode. */
enum PageSamples {
    SNAPPY_PLAIN(CompressionCodecName.SNAPPY, false, false),
    SNAPPY_DICTIONARY_V2(CompressionCodecName.SNAPPY, true, true),
    STORED_PLAIN(CompressionCodecName.UNCOMPRESSED, false, false),
    STORED_DICTIONARY(CompressionCodecName.UNCOMPRESSED, true, false),
    STORED_DELTAS(CompressionCodecName.UNCOMPRESSED, false, true),
    ZSTD_PLAIN(CompressionCodecName.ZSTD, false, false),
    ZSTD_DICTIONARY(CompressionCodecName.ZSTD, true, false),
    ZSTD_DELTAS(CompressionCodecName.ZSTD, false, true),
    /** A high level reuses tables from block to block, and some writers add checksums. */
    ZSTD_TIGHT_AND_CHECKED(CompressionCodecName.ZSTD, false, false);

    private static final String MESSAGE = """
            required int64 sorted; optional int32 tiny (INTEGER(8,true)); optional int32 runs; required int64 same;
            optional double random; optional int32 narrow (DECIMAL(7,2)); optional binary word (STRING); optional binary blank (STRING);
            optional group vector (LIST) { repeated group list { optional float element; } }
            required group ragged (LIST) { repeated group list { required int64 element; } }
            optional fixed_len_byte_array(7) money (DECIMAL(15,2)); required fixed_len_byte_array(13) wide (DECIMAL(30,2));
            required binary prose (STRING);
            optional int64 late_null; optional group late_empty (LIST) { repeated group list { required int32 element; } }
            optional int64 gaps; optional boolean flag; optional binary url (STRING); optional binary absent (STRING);
            optional fixed_len_byte_array(5) code;
            optional group point { required binary name (STRING); optional group inner { optional int32 x; required double y; } }
            optional group table (LIST) { repeated group list {
                optional group element (LIST) { repeated group list { optional binary element (STRING); } } } }
            optional group tags (MAP) { repeated group key_value { required binary key (STRING); optional boolean value; } }""";

    private static final List<String> WORDS = List.of("a", "", "final deposits", "x".repeat(40), "é");

    private final CompressionCodecName codec;
    private final boolean dictionary;
    private final boolean secondVersion;

    PageSamples(CompressionCodecName codec, boolean dictionary, boolean secondVersion) {
        this.codec = codec;
        this.dictionary = dictionary;
        this.secondVersion = secondVersion;
    }

    /** It has two row groups, and neither statistics nor page checksums, so that only the pages show what they hold. */
    Path write(Path folder, int rows) throws IOException {
        Random random = new Random(name().hashCode());
        return ParquetJava.write(
                folder.resolve(this + ".parquet"),
                MESSAGE,
                options -> withCodec(options)
                        .withDictionaryEncoding(dictionary)
                        .withWriterVersion(secondVersion ? WriterVersion.PARQUET_2_0 : WriterVersion.PARQUET_1_0)
                        .withByteStreamSplitEncoding(secondVersion)
                        .withStatisticsEnabled(false)
                        .withPageWriteChecksumEnabled(false)
                        .withDictionaryPageSize(60_000)
                        .withPageRowCountLimit(dictionary || secondVersion ? rows / 7 : rows)
                        .withRowGroupRowCountLimit(2 * rows / 3),
                rows,
                (row, n) -> {
                    fillDense(row, n, n == rows - 1, random);
                    fillWithNulls(row, n, random);
                });
    }

    private ExampleParquetWriter.Builder withCodec(ExampleParquetWriter.Builder options) {
        options.withCompressionCodec(codec);
        return this == ZSTD_TIGHT_AND_CHECKED ? options.withCodecFactory(new TightZstd()) : options;
    }

    private static void fillDense(Group row, int n, boolean last, Random random) {
        row.append("sorted", n / 4L)
                .append("tiny", random.nextInt(256) - 128)
                .append("runs", n / 13 % 3 == 0 ? random.nextInt(3) : n / 40 % 3)
                .append("same", -1L)
                .append("random", random.nextGaussian())
                .append("narrow", random.nextInt(2000) - 1000)
                .append("money", decimal(random.nextInt(), 7))
                .append("wide", decimal(random.nextLong(), 13))
                .append("word", WORDS.get(random.nextInt(WORDS.size())))
                .append("prose", WORDS.get(n % WORDS.size()).repeat(n % 997 == 500 ? 700 : n % 4) + n)
                .append("blank", "");
        Group vector = row.addGroup("vector");
        IntStream.range(0, 20).forEach(i -> vector.addGroup("list").append("element", random.nextFloat()));
        Group ragged = row.addGroup("ragged");
        random.longs(1 + n / 50 % 2 * random.nextInt(12), 0, 9)
                .forEach(value -> ragged.addGroup("list").append("element", value));
        Group lateEmpty = row.addGroup("late_empty");
        if (!last) {
            row.append("late_null", (long) n);
            lateEmpty.addGroup("list").append("element", n);
        }
    }

    private static Binary decimal(long unscaled, int width) {
        byte[] extended = ByteBuffer.allocate(16)
                .putLong(unscaled >> 63)
                .putLong(unscaled)
                .array();
        return Binary.fromConstantByteArray(extended, 16 - width, width);
    }

    private static void fillWithNulls(Group row, int n, Random random) {
        if (random.nextInt(20) > 0) {
            row.append("gaps", random.nextLong() >> (n / 100 % 64))
                    .append("flag", n / 30 % 2 == 0 && random.nextBoolean());
        }
        if (random.nextBoolean()) {
            row.append("url", "https://example.org/" + n / 20 + "/" + WORDS.get(random.nextInt(WORDS.size())))
                    .append("code", decimal(n / 3, 5));
        }
        if (random.nextInt(4) > 0) {
            Group point = row.addGroup("point").append("name", WORDS.get(n % WORDS.size()));
            if (random.nextBoolean()) {
                Group inner = point.addGroup("inner").append("y", n / 8.0);
                random.ints(random.nextInt(2)).forEach(x -> inner.append("x", x));
            }
            Group table = row.addGroup("table");
            Group tags = row.addGroup("tags");
            for (int i = random.nextInt(3); i > 0; i--) {
                fillLine(table.addGroup("list"), random);
                Group entry = tags.addGroup("key_value").append("key", "key " + i);
                random.ints(random.nextInt(2)).forEach(value -> entry.append("value", value > 0));
            }
        }
    }

    private static void fillLine(Group line, Random random) {
        if (random.nextInt(4) == 0) {
            return;
        }
        Group cells = line.addGroup("element");
        for (int i = random.nextInt(4); i > 0; i--) {
            Group cell = cells.addGroup("list");
            random.ints(random.nextInt(2), 0, WORDS.size()).forEach(word -> cell.append("element", WORDS.get(word)));
        }
    }

    private static final class TightZstd
            implements CompressionCodecFactory, CompressionCodecFactory.BytesInputCompressor {
        @Override
        public BytesInput compress(BytesInput bytes) throws IOException {
            ByteArrayOutputStream page = new ByteArrayOutputStream();
            bytes.writeAllTo(page);
            try (ZstdCompressCtx context = new ZstdCompressCtx()) {
                return BytesInput.from(context.setLevel(16).setChecksum(true).compress(page.toByteArray()));
            }
        }

        @Override
        public CompressionCodecName getCodecName() {
            return CompressionCodecName.ZSTD;
        }

        @Override
        public BytesInputCompressor getCompressor(CompressionCodecName name) {
            return this;
        }

        @Override
        public BytesInputDecompressor getDecompressor(CompressionCodecName name) {
            throw new UnsupportedOperationException();
        }

        @Override
        public void release() {}
    }
}
