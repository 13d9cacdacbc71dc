package dev.reactorgpu.io.internal.parquet;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.io.internal.encode.PageBatch;
import dev.reactorgpu.io.internal.encode.PageCompressor;
import dev.reactorgpu.io.internal.encode.Segment;
import dev.reactorgpu.io.internal.format.Codecs;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.LongFunction;
import org.apache.arrow.memory.ArrowBuf;

/** Follows a batch's plan as a device would, with arrays and the host's codecs. */
class HostCompressor implements PageCompressor {
    final List<PageBatch> calls = new CopyOnWriteArrayList<>();

    @Override
    public boolean isUsable() {
        return true;
    }

    @Override
    public long deviceBytes(PageBatch batch) {
        return batch.pageBytes();
    }

    boolean fails(int page) {
        return false;
    }

    @Override
    public CompressedPages compress(PageBatch batch, LongFunction<ArrowBuf> memory) {
        calls.add(batch);
        byte[] uploaded = new byte[(int) batch.uploadBytes()];
        int at = 0;
        for (Segment upload : batch.uploads()) {
            upload.buffer().getBytes(upload.from(), uploaded, at, (int) upload.length());
            at += (int) upload.length();
        }
        byte[] inputs = new byte[(int) batch.pageBytes()];
        for (PageBatch.Piece piece : batch.pieces()) {
            System.arraycopy(uploaded, (int) piece.from(), inputs, (int) piece.to(), (int) piece.length());
        }
        assertThat(batch.pages()).allMatch(page -> page.start() % PageBatch.ALIGNMENT == 0);
        List<ByteBuffer> outputs = batch.pages().stream()
                .map(page -> Codecs.compress(batch.codec(), inputs, (int) page.start(), page.size()))
                .toList();
        ArrowBuf buffer =
                memory.apply(outputs.stream().mapToLong(ByteBuffer::remaining).sum());
        buffer.clear();
        List<Segment> pages = new ArrayList<>();
        for (ByteBuffer output : outputs) {
            pages.add(fails(pages.size()) ? null : new Segment(buffer, buffer.writerIndex(), output.remaining()));
            buffer.writeBytes(output.array(), output.arrayOffset(), output.remaining());
        }
        return new CompressedPages(buffer, pages);
    }
}
