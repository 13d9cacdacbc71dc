package dev.reactorgpu.io.internal.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.io.internal.cell.Utf8;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** UTF-8 that is appended to, by one thread. */
public final class TextBuffer {
    private static final int MOST_BYTES = Integer.MAX_VALUE - 16;
    private static final int LONGEST_INTEGER = 20;

    private final boolean replacesInvalidText;
    private byte[] bytes = new byte[256];
    private int size;

    /** @param replacesInvalidText whether bytes of a text column that are not UTF-8 become U+FFFD, and not an error */
    public TextBuffer(boolean replacesInvalidText) {
        this.replacesInvalidText = replacesInvalidText;
    }

    public int size() {
        return size;
    }

    byte at(int index) {
        return bytes[index];
    }

    void append(char ascii) {
        reserve(1);
        bytes[size++] = (byte) ascii;
    }

    void append(byte[] more) {
        reserve(more.length);
        System.arraycopy(more, 0, bytes, size, more.length);
        size += more.length;
    }

    void append(String text) {
        append(text.getBytes(UTF_8));
    }

    void appendInteger(long value) {
        reserve(LONGEST_INTEGER);
        size = NumberOutput.outputLong(value, bytes, size);
    }

    /** Appends the last digits of a number that is not negative, with zeros in front. */
    void appendDigits(int value, int count) {
        reserve(count);
        for (int i = count - 1, rest = value; i >= 0; i--, rest /= 10) {
            bytes[size + i] = (byte) ('0' + rest % 10);
        }
        size += count;
    }

    void appendText(HostColumn column, int row) {
        int start = size;
        int from = column.offset(row);
        int length = column.offset(row + 1) - from;
        if (length == 0) {
            return;
        }
        reserve(length);
        column.data().getBytes(from, bytes, start, length);
        size += length;
        if (!Utf8.isValid(bytes, start, size)) {
            if (!replacesInvalidText) {
                throw new IllegalArgumentException("Its text is not valid UTF-8");
            }
            append(new String(cut(start), UTF_8));
        }
    }

    /** Whether a byte from {@code start} on is marked in a table of all 256. */
    boolean hasAny(int start, boolean[] marked) {
        for (int i = start; i < size; i++) {
            if (marked[bytes[i] & 0xff]) {
                return true;
            }
        }
        return false;
    }

    /** Removes the bytes from {@code start} on, and returns them. */
    public byte[] cut(int start) {
        byte[] tail = Arrays.copyOfRange(bytes, start, size);
        size = start;
        return tail;
    }

    public void drainTo(OutputStream out) throws IOException {
        out.write(bytes, 0, size);
        size = 0;
    }

    private void reserve(int more) {
        if (more > bytes.length - size) {
            if (more > MOST_BYTES - size) {
                throw new GpuException("A row takes more than 2 GiB as text.");
            }
            bytes = Arrays.copyOf(bytes, (int) Math.min(MOST_BYTES, Math.max(size + more, 2L * bytes.length)));
        }
    }
}
