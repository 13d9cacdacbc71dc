package dev.reactorgpu.io.internal.format;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one chunk that hold some selected rows. Their headers have not been compared with the index yet.
 *
 * @param dictionary what lies before the chunk's first data page, if anything does
 */
public record PageSelection(@Nullable ByteRange dictionary, List<DataPage> pages) {
    /** A part of the file. */
    public record ByteRange(long offset, int length) {
        long end() {
            return offset + length;
        }
    }

    /** A page with its header, and its rows within the row group. */
    public record DataPage(ByteRange bytes, int firstRow, int endRow) {}

    /** The dictionary and the pages in order, with neighbours joined. */
    public List<ByteRange> byteRanges() {
        List<ByteRange> ranges = new ArrayList<>();
        if (dictionary != null) {
            ranges.add(dictionary);
        }
        for (DataPage page : pages) {
            ByteRange last = ranges.isEmpty() ? null : ranges.get(ranges.size() - 1);
            ByteRange next = page.bytes();
            if (last != null && last.end() == next.offset() && next.length() <= Integer.MAX_VALUE - last.length()) {
                ranges.set(ranges.size() - 1, new ByteRange(last.offset(), last.length() + next.length()));
            } else {
                ranges.add(next);
            }
        }
        return ranges;
    }
}
