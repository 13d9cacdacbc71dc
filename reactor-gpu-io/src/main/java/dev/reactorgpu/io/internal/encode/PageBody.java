package dev.reactorgpu.io.internal.encode;

import java.util.List;

/** The uncompressed bytes of a page. They are written only once it is known where they are needed. */
sealed interface PageBody {
    int size();

    /** How many of its bytes a {@link SegmentWriter} takes as copies. */
    long copiedBytes();

    void writeTo(Bytes out);

    void writeTo(SegmentWriter out, Bytes scratch);

    /** Bytes that are encoded already, and then values of tables in the PLAIN encoding. */
    record Values(Bytes head, List<ValueRun> runs, PlainValues plain, int size) implements PageBody {
        static Values of(Bytes head, List<ValueRun> runs, PlainValues plain) {
            return new Values(head, runs, plain, Bytes.checkedSize(head.size() + plain.size(runs)));
        }

        private boolean refersToTables() {
            return plain.isVerbatim() && size - head.size() >= (long) SegmentWriter.SHORTEST_REFERENCE * runs.size();
        }

        @Override
        public long copiedBytes() {
            return refersToTables() ? head.size() : size;
        }

        @Override
        public void writeTo(Bytes out) {
            out.add(head);
            plain.write(runs, out);
        }

        @Override
        public void writeTo(SegmentWriter out, Bytes scratch) {
            out.copy(head.array(), head.size());
            if (refersToTables()) {
                runs.forEach(run -> out.refer(plain.verbatim(run)));
            } else {
                plain.write(runs, out, scratch);
            }
        }
    }

    /** Bytes off the heap. */
    record Stored(List<Segment> segments, int size) implements PageBody {
        @Override
        public long copiedBytes() {
            return segments.stream()
                    .mapToLong(Segment::length)
                    .filter(length -> length < SegmentWriter.SHORTEST_REFERENCE)
                    .sum();
        }

        @Override
        public void writeTo(Bytes out) {
            segments.forEach(segment -> out.add(segment.buffer(), segment.from(), segment.length()));
        }

        @Override
        public void writeTo(SegmentWriter out, Bytes scratch) {
            segments.forEach(out::add);
        }
    }
}
