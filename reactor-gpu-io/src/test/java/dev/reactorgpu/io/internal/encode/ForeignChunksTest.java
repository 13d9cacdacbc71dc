package dev.reactorgpu.io.internal.encode;

import static dev.reactorgpu.testing.Fields.FLOAT32;
import static dev.reactorgpu.testing.Fields.field;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.format.Footer;
import dev.reactorgpu.io.internal.format.SchemaWriter;
import dev.reactorgpu.io.internal.format.Thrift;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** parquet-java stands in for cuDF, and writes the bits of floats in pages of two rows. */
class ForeignChunksTest {
    private static final MessageType BITS = MessageTypeParser.parseMessageType("message m { optional int32 c; }");

    @TempDir
    Path folder;

    private byte[] write(Float... values) throws IOException {
        Path file = folder.resolve("bits.parquet");
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withConf(new Configuration(false))
                .withType(BITS)
                .withPageRowCountLimit(2)
                .withMinRowCountForPageSizeCheck(1)
                .withPageWriteChecksumEnabled(false)
                .build()) {
            for (Float value : values) {
                Group row = new SimpleGroup(BITS);
                writer.write(value == null ? row : row.append("c", Float.floatToIntBits(value)));
            }
        }
        return Files.readAllBytes(file);
    }

    private static EncodedChunk adopt(byte[] bytes, Statistics ofNumbers) {
        ColumnChunk column = Footer.parse(ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN))
                .row_groups
                .get(0)
                .columns
                .get(0);
        column.meta_data.setStatistics(ofNumbers);
        SchemaWriter.LeafPath leaf =
                new SchemaWriter(List.of(field("c", FLOAT32))).leaves().get(0);
        try (BufferAllocator allocator = new RootAllocator();
                Owned memory = new Owned()) {
            ArrowBuf file = memory.add(allocator.buffer(bytes.length));
            file.setBytes(0, bytes);
            return ForeignChunks.adopt(file, column, leaf, 0).finish(allocator, memory);
        }
    }

    private static byte[] plain(float number) {
        return ByteBuffer.allocate(4)
                .order(ByteOrder.LITTLE_ENDIAN)
                .putFloat(number)
                .array();
    }

    private static Float number(ByteBuffer limit) {
        return limit.hasRemaining() ? limit.order(ByteOrder.LITTLE_ENDIAN).getFloat() : null;
    }

    @Test
    void theLimitsOfBitsBecomeBoundsOfTheNumbers() throws IOException {
        EncodedChunk chunk = adopt(
                write(3f, 0f, -9f, -2f, null, null, -1f, 5f, -0f, null),
                new Statistics().setNull_count(3).setMin_value(plain(-9)).setMax_value(plain(5)));
        ColumnIndex index = Thrift.read(new ColumnIndex(), chunk.columnIndex());
        assertThat(index.min_values).map(ForeignChunksTest::number).containsExactly(-0f, -9f, null, -9f, -0f);
        assertThat(index.max_values).map(ForeignChunksTest::number).containsExactly(3f, -2f, null, 5f, 0f);
        assertThat(index.null_counts).containsExactly(0L, 0L, 2L, 0L, 1L);
        assertThat(chunk.offsetIndex().page_locations)
                .map(page -> page.first_row_index)
                .containsExactly(0L, 2L, 4L, 6L, 8L);
    }

    @Test
    void aChunkWithANanGetsOnlyAnOffsetIndex() throws IOException {
        EncodedChunk chunk = adopt(write(1f, 2f, Float.NaN), new Statistics().setNull_count(0));
        assertThat(chunk.columnIndex().remaining()).isZero();
        assertThat(chunk.offsetIndex().page_locations).hasSize(2);
    }
}
