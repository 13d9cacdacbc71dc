package dev.reactorgpu.io.internal.encode;

import dev.reactorgpu.error.DatasetException;
import java.util.Arrays;
import org.apache.arrow.memory.ArrowBuf;

/** A growing array for one page. */
final class Bytes {
    private static final int MOST_BYTES = Integer.MAX_VALUE - 16;

    private byte[] array = new byte[256];
    private int size;

    static int checkedSize(long pageBytes) {
        if (pageBytes > MOST_BYTES) {
            throw new DatasetException("A row is too large for a Parquet page, which holds 2 GiB.");
        }
        return (int) pageBytes;
    }

    byte[] array() {
        return array;
    }

    int size() {
        return size;
    }

    void clear() {
        size = 0;
    }

    /** Appends bytes for the caller to fill, and returns where they start. The array may be a new one afterwards. */
    int extend(long length) {
        int needed = checkedSize(size + length);
        if (needed > array.length) {
            array = Arrays.copyOf(array, (int) Math.min(MOST_BYTES, Math.max(needed, 2L * array.length)));
        }
        size = needed;
        return (int) (needed - length);
    }

    /** Appends the low bytes of a number, the lowest first. */
    void add(long value, int length) {
        set(extend(length), value, length);
    }

    void set(int at, long value, int length) {
        for (int i = 0; i < length; i++) {
            array[at + i] = (byte) (value >> (8 * i));
        }
    }

    void add(ArrowBuf source, long from, long length) {
        int at = extend(length);
        if (length > 0) {
            source.getBytes(from, array, at, (int) length);
        }
    }

    void add(Bytes other) {
        int at = extend(other.size);
        System.arraycopy(other.array, 0, array, at, other.size);
    }

    /** Appends copies of the bytes from {@code from} to the end. */
    void repeat(int from, int times) {
        int start = extend((long) (size - from) * times);
        for (int at = start, count; at < size; at += count) {
            count = Math.min(at - from, size - at);
            System.arraycopy(array, from, array, at, count);
        }
    }

    void addVarint(long value) {
        long rest = value;
        for (; rest >= 0x80; rest >>>= 7) {
            add(rest | 0x80, 1);
        }
        add(rest, 1);
    }
}
