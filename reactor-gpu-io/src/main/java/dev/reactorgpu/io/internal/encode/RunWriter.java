package dev.reactorgpu.io.internal.encode;

/** Writes the hybrid of run-length and bit-packed encodings. A long run costs the same as one value. */
final class RunWriter {
    private static final int GROUP = 8;
    /** So that a packed run's header is one byte, which can be filled in afterwards. */
    private static final int MOST_GROUPS = 63;

    private final Bytes out = new Bytes();
    private final int width;
    private int value;
    private int repeats;
    private int headerAt = -1;
    private int packed;
    private long bits;
    private int bitCount;

    RunWriter(int maxValue) {
        width = 32 - Integer.numberOfLeadingZeros(maxValue);
    }

    int width() {
        return width;
    }

    void add(int next, int count) {
        if (count == 0) {
            return;
        } else if (next != value) {
            endRun();
            value = next;
        }
        repeats += count;
    }

    /** Adds the repetition levels of {@code count} lists: a 0, and then a 1 for each further entry. */
    void addLists(int length, int count) {
        // The run of a long list ends all packing, so from the second list on each one gives the same bytes.
        int copies = length >= 2 * GROUP ? Math.max(0, count - 3) : 0;
        for (int list = 0, before = 0; list < count - copies; list++) {
            add(0, 1);
            if (list == 2) {
                out.repeat(before, copies);
            }
            before = out.size();
            add(1, length - 1);
        }
    }

    private void endRun() {
        // Packed values come in whole groups, so a run first fills the open one.
        int toFill = -packed & (GROUP - 1);
        if (repeats >= toFill + GROUP) {
            pack(value, toFill);
            endPacking();
            out.addVarint((long) (repeats - toFill) << 1);
            out.add(value, (width + 7) / 8);
        } else {
            pack(value, repeats);
        }
        repeats = 0;
    }

    private void pack(int next, int count) {
        for (int left = count, taken; left > 0; left -= taken) {
            if (headerAt < 0) {
                headerAt = out.extend(1);
            }
            // Single bits, as the levels of vectors are, fill the rest of their group at once.
            taken = width == 1 ? Math.min(left, GROUP - packed % GROUP) : 1;
            bits |= (next * ((1L << taken) - 1)) << bitCount;
            for (bitCount += taken * width; bitCount >= 8; bitCount -= 8, bits >>>= 8) {
                out.add(bits, 1);
            }
            packed += taken;
            if (packed == GROUP * MOST_GROUPS) {
                endPacking();
            }
        }
    }

    private void endPacking() {
        if (headerAt >= 0) {
            out.set(headerAt, 2L * packed / GROUP + 1, 1);
        }
        headerAt = -1;
        packed = 0;
    }

    /** Appends all that was added, after its length if {@code sized}, and starts again. */
    void drainTo(Bytes page, boolean sized) {
        endRun();
        pack(0, -packed & (GROUP - 1));
        endPacking();
        if (sized) {
            page.add(out.size(), 4);
        }
        page.add(out);
        out.clear();
    }
}
