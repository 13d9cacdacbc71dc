package dev.reactorgpu.io.internal.storage;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** One request for consecutive bytes of a file, and the wanted ranges within them. */
record RangeRequest(StoredFile file, long offset, int length, List<Storage.Range> ranges) {
    /** Larger reads are faster over several connections. */
    static final int MOST_BYTES = 4 << 20;
    /** Fetching this many unwanted bytes takes less than a request of its own. */
    static final int WIDEST_GAP = 128 << 10;

    /** Splits the long ranges, and joins those that lie close together. */
    static List<RangeRequest> covering(StoredFile file, List<Storage.Range> ranges) {
        List<Storage.Range> parts = new ArrayList<>(Storage.Range.inParts(ranges, MOST_BYTES));
        parts.sort(Comparator.comparingLong(Storage.Range::offset));
        List<RangeRequest> requests = new ArrayList<>();
        for (int from = 0, to; from < parts.size(); from = to) {
            long start = parts.get(from).offset();
            long end = start;
            for (to = from; to < parts.size(); to++) {
                Storage.Range part = parts.get(to);
                long partEnd = part.offset() + part.target().remaining();
                if (part.offset() - end > WIDEST_GAP || partEnd - start > MOST_BYTES) {
                    break;
                }
                end = Math.max(end, partEnd);
            }
            requests.add(new RangeRequest(file, start, (int) (end - start), parts.subList(from, to)));
        }
        return requests;
    }

    void fill(byte[] response) {
        for (Storage.Range range : ranges) {
            range.target()
                    .put(
                            range.target().position(),
                            response,
                            (int) (range.offset() - offset),
                            range.target().remaining());
        }
    }
}
