package dev.reactorgpu.io.internal.decode;

import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** Reads the hybrid of run-length and bit-packed encodings, as runs of equal values. */
final class RunReader {
    /** What one load gives at any bit offset. */
    private static final int BITS_AT_ONCE = 56;

    private final ByteBuffer bytes;
    private final int width;
    private final boolean highBitFirst;
    private int value;
    private long repeats;
    private long packed;
    private long bit;

    RunReader(ByteBuffer bytes, int width) {
        this(bytes, width, false);
    }

    private RunReader(ByteBuffer bytes, int width, boolean highBitFirst) {
        Malformed.unless(width >= 0 && width <= 32, "a bit width is out of range");
        this.bytes = bytes.slice().order(ByteOrder.LITTLE_ENDIAN);
        this.width = width;
        this.highBitFirst = highBitFirst;
        repeats = width == 0 ? Long.MAX_VALUE : 0;
    }

    /** The levels of a column that has none. */
    static RunReader zeroes() {
        return new RunReader(ByteBuffer.allocate(0), 0);
    }

    /** Packed values without run headers: plain booleans, or levels in the deprecated encoding. */
    static RunReader packed(ByteBuffer bytes, int width, boolean highBitFirst) {
        RunReader reader = new RunReader(bytes, width, highBitFirst);
        reader.packed = Long.MAX_VALUE;
        return reader;
    }

    /** Moves to the next value if need be, and returns how often it stands there in a row, up to {@code most}. */
    int run(int most) {
        while (repeats == 0) {
            if (packed == 0) {
                readHeader();
                continue;
            }
            value = peekPacked();
            do {
                repeats++;
                packed--;
                bit += width;
            } while (repeats < most && packed > 0 && peekPacked() == value);
        }
        return (int) Math.min(repeats, most);
    }

    int value() {
        return value;
    }

    void skip(int count) {
        repeats -= count;
    }

    /** A reader at the same position, which moves on its own. */
    RunReader copy() {
        RunReader copy = new RunReader(bytes.duplicate().rewind(), width, highBitFirst);
        copy.bytes.position(bytes.position());
        copy.value = value;
        copy.repeats = repeats;
        copy.packed = packed;
        copy.bit = bit;
        return copy;
    }

    /** Moves past values of any number of runs, without unpacking them. */
    void advance(int count) {
        for (long left = count; left > 0; ) {
            if (repeats > 0) {
                long length = Math.min(repeats, left);
                repeats -= length;
                left -= length;
            } else if (packed > 0) {
                long length = Math.min(packed, left);
                packed -= length;
                bit += length * width;
                left -= length;
            } else {
                readHeader();
            }
        }
    }

    /** Moves past values of any number of runs, and returns how many of them are {@code wanted}. */
    int advanceCounting(int count, int wanted) {
        int found = 0;
        for (int left = count, length; left > 0; left -= length) {
            if (repeats == 0 && packed > 0 && width == 1 && !highBitFirst) {
                length = (int) Math.min(packed, Math.min(left, BITS_AT_ONCE));
                int ones = Long.bitCount(Bits.unpack(bytes, bit, length));
                found += wanted == 1 ? ones : length - ones;
                packed -= length;
                bit += length;
            } else {
                length = run(left);
                found += value == wanted ? length : 0;
                skip(length);
            }
        }
        return found;
    }

    void read(int[] target, int count) {
        for (int done = 0; done < count; ) {
            if (repeats > 0) {
                int length = run(count - done);
                Arrays.fill(target, done, done + length, value);
                skip(length);
                done += length;
            } else if (packed > 0) {
                int end = done + (int) Math.min(packed, count - done);
                packed -= end - done;
                for (; done < end; done++, bit += width) {
                    target[done] = peekPacked();
                }
            } else {
                readHeader();
            }
        }
    }

    private int peekPacked() {
        if (!highBitFirst) {
            return (int) Bits.unpack(bytes, bit, width);
        }
        int result = 0;
        for (long at = bit; at < bit + width; at++) {
            result = (result << 1) | ((bytes.get((int) (at >>> 3)) >> (7 - (int) (at & 7))) & 1);
        }
        return result;
    }

    private void readHeader() {
        long header = Bits.varint(bytes);
        Malformed.unless(header >>> 32 == 0, "a run is too long");
        bit = 8L * bytes.position();
        if ((header & 1) == 0) {
            repeats = header >>> 1;
            value = (int) Bits.unpack(bytes, bit, width);
            bytes.position(bytes.position() + (width + 7) / 8);
        } else {
            // The last group may be cut short.
            packed = 8 * (header >>> 1);
            bytes.position((int) Math.min(bytes.limit(), bytes.position() + packed * width / 8));
        }
    }
}
