package dev.reactorgpu.io.internal.cudf;

import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;

/**
 * Lists the blocks of Zstd frames for {@code sequences.cu}. Their headers (RFC 8878, section 3.1.1) say how much scratch each
 * needs and which earlier block holds a table that it reuses, so that the device can decode them all at once.
 */
final class ZstdBlocks {
    /** An offset must fit the 27 bits that the kernels have for it. */
    static final int LARGEST_PAGE = (1 << 27) - 4;

    private static final long MAGIC = 0xFD2F_B528L;
    private static final int LARGEST_BLOCK = 128 * 1024;
    private static final int SHORTEST_MATCH = 3;
    private static final int TABLES = 3;

    // Kinds of block, and of literals.
    private static final int RAW = 0;
    private static final int REPEATED = 1;
    private static final int COMPRESSED = 2;

    // A block's `streams`, where it has no Huffman streams.
    private static final int RAW_LITERALS = 0;
    private static final int REPEATED_LITERAL = 2;

    private final Arena arena;
    private final Structs structs = new Structs();
    private int count;

    /** @param raw where the content is, if the frame holds it as it is and in one piece, and otherwise -1 */
    record Frame(int firstBlock, int blocks, boolean hasChecksum, long raw) {}

    private record Literals(long tree, long stored, int storedSize, int streams, int count) {}

    ZstdBlocks(Arena arena) {
        this.arena = arena;
    }

    /**
     * @param place where the frame is in the arena
     * @throws Malformed unless the bytes are one frame, without a dictionary, that may have this size
     */
    Frame add(ByteBuffer bytes, long place, int size) {
        return new FrameReader(bytes, place, size).read();
    }

    int count() {
        return count;
    }

    Structs structs() {
        return structs;
    }

    private final class FrameReader {
        private final ByteBuffer bytes;
        private final long place;
        private final int size;
        private final int[] describers = {-1, -1, -1};
        private long tree = -1;
        private long leastSize;
        private int at;
        private int limit;

        FrameReader(ByteBuffer bytes, long place, int size) {
            this.bytes = bytes;
            this.place = place;
            this.size = size;
            limit = bytes.limit();
        }

        private long skip(int length) {
            require(length >= 0 && length <= limit - at);
            at += length;
            return place + at - length;
        }

        private long take(int length) {
            skip(length);
            long value = 0;
            for (int i = 1; i <= length; i++) {
                value = (value << 8) | (bytes.get(at - i) & 0xFF);
            }
            return value;
        }

        Frame read() {
            boolean hasChecksum = readHeader();
            int first = count;
            for (boolean last = false; !last; ) {
                int header = (int) take(3);
                int kind = (header >> 1) & 3;
                int length = header >> 3;
                last = (header & 1) != 0;
                require(length <= LARGEST_BLOCK && kind <= COMPRESSED && count - first <= 16 + size / 64);
                if (kind == RAW && last && count == first && !hasChecksum) {
                    require(length == size && length == limit - at);
                    return new Frame(first, 0, false, place + at);
                } else if (kind == COMPRESSED) {
                    require(length <= limit - at);
                    limit = at + length;
                    addBlock(readLiterals(), readSequenceCount());
                    limit = bytes.limit();
                } else {
                    addBlock(plainLiterals(kind, length), 0);
                }
            }
            require(limit - at == (hasChecksum ? 4 : 0));
            return new Frame(first, count - first, hasChecksum, -1);
        }

        /** Returns whether the frame ends with a checksum. */
        private boolean readHeader() {
            require(take(4) == MAGIC);
            int flags = (int) take(1);
            boolean hasWindow = (flags & 0x20) == 0;
            require((flags & 0x0B) == 0 && (!hasWindow || take(1) >> 3 <= 21));
            int sizeBytes = flags >> 6 == 0 && hasWindow ? 0 : 1 << (flags >> 6);
            require(sizeBytes == 0 || take(sizeBytes) + (sizeBytes == 2 ? 256 : 0) == size);
            return (flags & 4) != 0;
        }

        private Literals plainLiterals(int kind, int length) {
            return new Literals(
                    0, skip(kind == RAW ? length : 1), 0, kind == RAW ? RAW_LITERALS : REPEATED_LITERAL, length);
        }

        private Literals readLiterals() {
            int first = (int) take(1);
            int kind = first & 3;
            int format = (first >> 2) & 3;
            if (kind <= REPEATED) {
                return plainLiterals(
                        kind, format % 2 == 0 ? first >> 3 : (first >> 4) | ((int) take(format == 1 ? 1 : 2) << 4));
            }
            int bits = 6 + 4 * Math.max(1, format);
            long sizes = (first >> 4) | (take(bits / 4) << 4);
            int end = at + (int) (sizes >> bits);
            if (kind == COMPRESSED) {
                tree = place + at;
                int header = (int) take(1);
                skip(header < 128 ? header : (header - 126) / 2);
            }
            int storedSize = end - at;
            int streams = format == 0 ? 1 : 4;
            require(tree >= 0 && storedSize >= (streams == 1 ? 1 : 10));
            return new Literals(tree, skip(storedSize), storedSize, streams, (int) (sizes & ((1 << bits) - 1)));
        }

        private int readSequenceCount() {
            int first = (int) take(1);
            int sequences =
                    first < 128 ? first : first < 255 ? ((first - 128) << 8) + (int) take(1) : 0x7F00 + (int) take(2);
            require(sequences > 0 || (first == 0 && at == limit));
            return sequences;
        }

        private void addBlock(Literals literals, int sequences) {
            int least = literals.count() + SHORTEST_MATCH * sequences;
            leastSize += least;
            require(least <= LARGEST_BLOCK && leastSize <= size);
            int start = at;
            if (sequences > 0) {
                int modes = (int) take(1);
                for (int table = 0; table < TABLES; table++) {
                    describers[table] = ((modes >> (6 - 2 * table)) & 3) == 3 ? describers[table] : count;
                    require(describers[table] >= 0 && (modes & 3) == 0);
                }
                at = limit;
            }
            structs.add64(literals.tree())
                    .add64(literals.stored())
                    .add64(literals.streams() == RAW_LITERALS ? literals.stored() : arena.reserve(literals.count()))
                    .add64(place + start)
                    .add64(arena.reserve(8L * sequences))
                    .add32(literals.streams())
                    .add32(literals.storedSize())
                    .add32(literals.count())
                    .add32(at - start)
                    .add32(sequences)
                    .add32(describers[0])
                    .add32(describers[1])
                    .add32(describers[2])
                    .skip(16);
            count++;
        }
    }

    private static void require(boolean condition) {
        Malformed.unless(condition, "a page is not one plain Zstd frame");
    }
}
