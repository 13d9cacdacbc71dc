package dev.reactorgpu.io.internal.cudf;

import java.util.Arrays;

/** Lays out C structures for a kernel. The caller puts each pointer or 64-bit field on a multiple of 8 bytes. */
final class Structs {
    private long[] words = new long[64];
    private int halves;

    Structs add32(long value) {
        if (halves / 2 == words.length) {
            words = Arrays.copyOf(words, 2 * words.length);
        }
        words[halves / 2] |= (value & 0xFFFF_FFFFL) << (32 * (halves % 2));
        halves++;
        return this;
    }

    Structs add64(long value) {
        return add32(value).add32(value >>> 32);
    }

    /** Room for fields that a kernel fills. */
    Structs skip(int bytes) {
        for (int i = 0; i < bytes / 4; i++) {
            add32(0);
        }
        return this;
    }

    int wordCount() {
        return halves / 2;
    }

    static long[] join(Structs... parts) {
        long[] all = new long[Arrays.stream(parts).mapToInt(Structs::wordCount).sum()];
        int at = 0;
        for (Structs part : parts) {
            System.arraycopy(part.words, 0, all, at, part.wordCount());
            at += part.wordCount();
        }
        return all;
    }
}
