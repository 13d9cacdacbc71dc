package dev.reactorgpu.io.internal.parquet;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.engine.Engine;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Shared;
import dev.reactorgpu.io.internal.encode.Chunk;
import dev.reactorgpu.io.internal.encode.EncodedChunk;
import dev.reactorgpu.io.internal.encode.PagedChunk;
import dev.reactorgpu.io.internal.encode.Segment;
import dev.reactorgpu.io.internal.write.EncodedRowGroups;
import dev.reactorgpu.io.internal.write.RowGroupPlan;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.format.CompressionCodec;
import org.jspecify.annotations.Nullable;

/**
 * The row groups of one {@link HostEncodeTask}. Some of their chunks may still wait for their compression.
 *
 * @param chunks those of each row group
 * @param source keeps the tables and cuDF's chunks alive, and has the bucket's claim on the write budget
 * @param memory keeps the finished chunks alive
 * @param staging holds the pages that wait, and is not needed once they are compressed
 */
record StagedRowGroups(
        HostRows rows,
        List<RowGroupPlan> groups,
        List<List<Chunk>> chunks,
        Shared<Owned> source,
        Shared<Owned> memory,
        Shared<Owned> staging)
        implements Resource {
    StagedRowGroups share() {
        return new StagedRowGroups(rows, groups, chunks, source.share(), memory.share(), staging.share());
    }

    List<PagedChunk> waiting() {
        return chunks.stream()
                .flatMap(List::stream)
                .filter(PagedChunk.class::isInstance)
                .map(PagedChunk.class::cast)
                .toList();
    }

    int waitingPages() {
        return waiting().stream().mapToInt(PagedChunk::pageCount).sum();
    }

    /**
     * This stays open.
     *
     * @param compressed the bytes of each page that waits, or null where the host is to compress it
     * @param owner closes those bytes. The result takes it over, unless this fails
     */
    EncodedRowGroups<ParquetRowGroup> finish(List<@Nullable Segment> compressed, Owned owner) {
        Engine engine = rows.encoder().engine();
        owner.add(memory.share());
        List<ParquetRowGroup> encoded = new ArrayList<>();
        int next = 0;
        for (int i = 0; i < groups.size(); i++) {
            List<EncodedChunk> finished = new ArrayList<>();
            for (Chunk chunk : chunks.get(i)) {
                if (chunk instanceof PagedChunk paged) {
                    List<@Nullable Segment> pages = compressed.subList(next, next + paged.pageCount());
                    finished.add(paged.finish(pages, engine.hostAllocator(), owner));
                    next += pages.size();
                } else {
                    finished.add((EncodedChunk) chunk);
                }
            }
            rows.addRowGroup(groups.get(i), finished, owner, encoded);
        }
        owner.add(borrowsSource(encoded) ? source.share() : claimHostBytes(encoded, compressed));
        return new EncodedRowGroups<>(encoded, owner);
    }

    /** Compressed pages are copies, so their row groups need not hold back the next buckets while they wait for their file. */
    private static boolean borrowsSource(List<ParquetRowGroup> encoded) {
        return encoded.stream()
                .flatMap(group -> group.chunks().stream())
                .anyMatch(chunk -> chunk.metadata().codec == CompressionCodec.UNCOMPRESSED);
    }

    /** What the device compressed has its claim already. */
    private Resource claimHostBytes(List<ParquetRowGroup> encoded, List<@Nullable Segment> compressed) {
        long all = encoded.stream().mapToLong(ParquetRowGroup::bytes).sum();
        long onDevice = compressed.stream()
                .filter(Objects::nonNull)
                .mapToLong(Segment::length)
                .sum();
        return requireNonNull(rows.encoder().engine().writeBudget().claim(Math.max(0, all - onDevice), true));
    }

    @Override
    public void close() {
        Owned.closeAll(List.of(staging, memory, source));
    }
}
