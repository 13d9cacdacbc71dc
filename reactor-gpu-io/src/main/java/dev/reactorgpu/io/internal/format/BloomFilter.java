package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.internal.util.XxHash64;
import dev.reactorgpu.io.internal.storage.Storage;
import dev.reactorgpu.io.internal.value.Malformed;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.ColumnMetaData;

/** Asks a chunk's split block bloom filter about some values, and fetches little more than their blocks. */
public final class BloomFilter {
    private static final int BLOCK_BYTES = 32;
    private static final int[] SALTS = {
        0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31
    };

    private BloomFilter() {}

    public static boolean isIn(ColumnMetaData chunk) {
        return chunk.bloom_filter_offset > 0;
    }

    /**
     * Returns the positions of the values that the chunk may have.
     *
     * @param values in their plain encoding, without a length
     * @throws Malformed if the filter is damaged, or of an unknown kind
     */
    public static BitSet mayContain(FileInput file, ColumnMetaData chunk, List<byte[]> values) {
        long offset = chunk.bloom_filter_offset;
        boolean sized = chunk.isSetBloom_filter_length();
        long length = sized ? chunk.bloom_filter_length : file.footer().dataEnd() - offset;
        Malformed.unless(file.contains(offset, length), "a bloom filter lies outside the file");
        ByteBuffer head = file.read(offset, (int) Math.min(length, file.requestBytes()));
        BloomFilterHeader header = Thrift.read(new BloomFilterHeader(), head);
        Malformed.unless(
                header.algorithm.isSetBLOCK() && header.hash.isSetXXHASH() && header.compression.isSetUNCOMPRESSED(),
                "a bloom filter is of an unknown kind");
        long room = length - head.position();
        Malformed.unless(
                header.numBytes > 0
                        && header.numBytes % BLOCK_BYTES == 0
                        && (sized ? header.numBytes == room : header.numBytes <= room),
                "a bloom filter has the wrong size");

        long[] hashes =
                values.stream().mapToLong(value -> XxHash64.of(value, 0)).toArray();
        List<ByteBuffer> blocks = new ArrayList<>();
        List<Storage.Range> missing = new ArrayList<>();
        for (long hash : hashes) {
            long at = head.position() + BLOCK_BYTES * (((hash >>> 32) * (header.numBytes / BLOCK_BYTES)) >>> 32);
            boolean atHand = at + BLOCK_BYTES <= head.limit();
            ByteBuffer block = atHand ? head.slice((int) at, BLOCK_BYTES) : ByteBuffer.allocate(BLOCK_BYTES);
            blocks.add(block.order(ByteOrder.LITTLE_ENDIAN));
            if (!atHand) {
                missing.add(new Storage.Range(offset + at, block.duplicate()));
            }
        }
        if (!missing.isEmpty()) {
            file.read(missing);
        }
        BitSet found = new BitSet();
        for (int i = 0; i < hashes.length; i++) {
            found.set(i, hasBits(blocks.get(i), (int) hashes[i]));
        }
        return found;
    }

    private static boolean hasBits(ByteBuffer block, int key) {
        for (int word = 0; word < SALTS.length; word++) {
            if ((block.getInt(Integer.BYTES * word) & (1 << ((key * SALTS[word]) >>> 27))) == 0) {
                return false;
            }
        }
        return true;
    }
}
