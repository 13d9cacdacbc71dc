package dev.reactorgpu.io.internal.arrow;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.reactorgpu.internal.host.ArrowExport;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowCopier;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.block.BlockWriter;
import dev.reactorgpu.io.internal.stream.ArrowEncoder;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.VectorUnloader;
import org.apache.arrow.vector.compression.CompressionCodec;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.ipc.WriteChannel;
import org.apache.arrow.vector.ipc.message.ArrowBlock;
import org.apache.arrow.vector.ipc.message.ArrowFooter;
import org.apache.arrow.vector.ipc.message.IpcOption;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.Schema;

/** Writes a record batch for each block. Arrow's own file writer would encode them one after the other. */
final class ArrowWriter implements BlockWriter {
    /** What a batch takes in the footer. */
    private static final int ENTRY_BYTES = 24;

    private final Schema schema;
    private final CompressionCodec codec;
    private final BufferAllocator allocator;
    private final int emptyTrailerBytes;

    ArrowWriter(Schema schema, CompressionCodec codec, BufferAllocator allocator) {
        this.schema = schema;
        this.codec = codec;
        this.allocator = allocator;
        emptyTrailerBytes = trailer(List.of()).length;
    }

    @Override
    public byte[] header() {
        return ArrowEncoder.bytes(channel -> {
            channel.write(Arrays.copyOf(IpcFile.MAGIC.getBytes(US_ASCII), Long.BYTES));
            MessageSerializer.serialize(channel, schema);
        });
    }

    @Override
    public void write(List<Rows> rows, OutputStream out) throws IOException {
        try (Owned owned = new Owned()) {
            List<HostColumn> columns = IntStream.range(0, schema.getFields().size())
                    .mapToObj(column -> owned.add(copy(rows, column)))
                    .toList();
            VectorSchemaRoot root =
                    owned.add(ArrowExport.share(new HostTable(columns.get(0).length(), columns), schema, allocator));
            MessageSerializer.serialize(
                    new WriteChannel(Channels.newChannel(out)),
                    owned.add(new VectorUnloader(root, true, codec, true).getRecordBatch()));
        }
    }

    private HostColumn copy(List<Rows> rows, int column) {
        return RowCopier.copy(
                rows.stream()
                        .map(some ->
                                new RowCopier.Rows(some.table().column(column), RowRanges.of(some.from(), some.to())))
                        .toList(),
                allocator);
    }

    @Override
    public Trailer newTrailer() {
        List<ArrowBlock> batches = new ArrayList<>();
        return new Trailer() {
            /** A message begins with a marker and the length of its metadata. */
            @Override
            public void add(ArrowBuf block, long offset) {
                int metadataBytes = Long.BYTES + block.getInt(Integer.BYTES);
                batches.add(new ArrowBlock(offset, metadataBytes, block.capacity() - metadataBytes));
            }

            @Override
            public long sizeWithAnother() {
                return emptyTrailerBytes + ENTRY_BYTES * (batches.size() + 1L);
            }

            @Override
            public byte[] bytes() {
                return trailer(batches);
            }
        };
    }

    private byte[] trailer(List<ArrowBlock> batches) {
        return ArrowEncoder.bytes(channel -> {
            ArrowStreamWriter.writeEndOfStream(channel, IpcOption.DEFAULT);
            channel.writeIntLittleEndian((int) channel.write(new ArrowFooter(schema, List.of(), batches), false));
            channel.write(IpcFile.MAGIC.getBytes(US_ASCII));
        });
    }
}
