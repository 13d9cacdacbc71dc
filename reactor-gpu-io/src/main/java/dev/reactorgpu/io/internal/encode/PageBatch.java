package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.internal.util.Sizes;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.parquet.format.CompressionCodec;

/**
 * How the pages of some chunks get to a device. A page has pieces in several buffers, and each copy from the host costs
 * microseconds, so neighbouring pieces are uploaded as one and then gathered into pages there.
 *
 * @param uploads copied one behind the other, into a buffer of {@code uploadBytes}
 * @param pieces copied from that buffer into one of {@code pageBytes}
 * @param pages where each page then is in the second buffer
 */
public record PageBatch(
        CompressionCodec codec,
        List<Segment> uploads,
        long uploadBytes,
        List<Piece> pieces,
        List<Place> pages,
        long pageBytes) {
    /** Each page starts at a multiple of this. */
    public static final int ALIGNMENT = 16;

    /** The bus moves about this much in the time that another copy takes to queue. */
    private static final long LARGEST_GAP = 64 * Sizes.KIB;

    /** A copy between two buffers of the device. */
    public record Piece(long from, long to, long length) {}

    public record Place(long start, int size) {}

    private record Wanted(Segment source, long to) {}

    /** Takes at least one chunk. All must be staged, and have the same codec. */
    public static PageBatch of(List<PagedChunk> chunks) {
        // An ArrowBuf equals only itself.
        Map<ArrowBuf, List<Wanted>> byBuffer = new LinkedHashMap<>();
        List<Place> pages = new ArrayList<>();
        long at = 0;
        for (PagedChunk chunk : chunks) {
            for (Page page : chunk.pages()) {
                pages.add(new Place(at, page.body().size()));
                for (Segment segment : ((PageBody.Stored) page.body()).segments()) {
                    byBuffer.computeIfAbsent(segment.buffer(), buffer -> new ArrayList<>())
                            .add(new Wanted(segment, at));
                    at += segment.length();
                }
                at = Sizes.roundUp(at, ALIGNMENT);
            }
        }

        List<Segment> uploads = new ArrayList<>();
        List<Piece> pieces = new ArrayList<>();
        long uploaded = 0;
        for (List<Wanted> inBuffer : byBuffer.values()) {
            inBuffer.sort(Comparator.comparingLong(wanted -> wanted.source.from()));
            for (int i = 0; i < inBuffer.size(); ) {
                Segment first = inBuffer.get(i).source;
                long end = first.from();
                for (; i < inBuffer.size() && inBuffer.get(i).source.from() <= end + LARGEST_GAP; i++) {
                    Segment source = inBuffer.get(i).source;
                    pieces.add(new Piece(uploaded + source.from() - first.from(), inBuffer.get(i).to, source.length()));
                    end = Math.max(end, source.end());
                }
                uploads.add(new Segment(first.buffer(), first.from(), end - first.from()));
                uploaded += end - first.from();
            }
        }
        return new PageBatch(chunks.get(0).codec(), uploads, uploaded, pieces, pages, at);
    }

    public int largestPage() {
        return pages.stream().mapToInt(Place::size).max().orElse(0);
    }
}
