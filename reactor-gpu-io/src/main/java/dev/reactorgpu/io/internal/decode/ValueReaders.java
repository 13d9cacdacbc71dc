package dev.reactorgpu.io.internal.decode;

import dev.reactorgpu.io.internal.format.Pages;
import dev.reactorgpu.io.internal.format.ParquetField;
import dev.reactorgpu.io.internal.value.Malformed;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.function.IntConsumer;
import java.util.function.IntSupplier;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/** Makes a reader for each page of one column, whatever the page's encoding. All buffers are on the heap. */
@SuppressWarnings("ByteBufferBackingArray") // advance() adds the array's offset.
final class ValueReaders {
    /** The most values that a reader is asked for at once. */
    static final int STEP = 2048;

    private static final int WIDEST_GATHERED = 16;
    private static final VarHandle SHORTS =
            MethodHandles.byteArrayViewVarHandle(short[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private final Type type;
    private final int width;
    private final ValueSink sink;
    private final int[] integers = new int[STEP];
    private final byte[] scratch;
    private @Nullable Dictionary dictionary;
    private byte[] previous = new byte[0];

    /**
     * Moves through a page's values.
     *
     * @param read appends the next ones to the column, up to {@link #STEP}
     * @param skip passes over any number of them
     */
    record ValuesReader(IntConsumer read, IntConsumer skip) {}

    /** {@code starts} is where each value of varying length begins, after its length. */
    private record Dictionary(byte[] bytes, int size, int[] starts) {}

    ValueReaders(ParquetField.Leaf leaf, ValueSink sink) {
        this.type = leaf.type();
        this.width = leaf.width();
        this.sink = sink;
        this.scratch = new byte[STEP * Math.min(width, WIDEST_GATHERED)];
    }

    void setDictionary(ByteBuffer page, int size) {
        boolean bits = type == Type.BOOLEAN;
        Malformed.unless(
                size >= 0 && (long) size * (width == 0 ? 4 : width) <= page.remaining() * (bits ? 8L : 1),
                "a dictionary is shorter than it claims");
        byte[] bytes = new byte[bits ? size : page.remaining()];
        int[] starts = new int[width == 0 ? size : 0];
        if (bits) {
            for (int i = 0; i < size; i++) {
                bytes[i] = (byte) Bits.unpack(page, i, 1);
            }
        } else {
            page.get(0, bytes);
        }
        for (int i = 0; i < starts.length; i++) {
            int length = page.getInt();
            starts[i] = page.position();
            Bits.take(page, length);
        }
        dictionary = new Dictionary(bytes, size, starts);
    }

    /** Takes a little-endian buffer at position 0. */
    ValuesReader open(Encoding encoding, ByteBuffer page) {
        boolean bytes = type == Type.BYTE_ARRAY || type == Type.FIXED_LEN_BYTE_ARRAY;
        if (encoding == Encoding.PLAIN) {
            return type == Type.BOOLEAN ? booleans(RunReader.packed(page, 1, false)) : plain(page);
        } else if (Pages.hasDictionary(encoding)) {
            int bitWidth = page.get();
            return fromDictionary(new RunReader(page, bitWidth));
        } else if (encoding == Encoding.RLE && type == Type.BOOLEAN) {
            return booleans(new RunReader(Bits.take(page, page.getInt()), 1));
        } else if (encoding == Encoding.DELTA_BINARY_PACKED && (type == Type.INT32 || type == Type.INT64)) {
            return deltas(new DeltaReader(page));
        } else if (encoding == Encoding.DELTA_LENGTH_BYTE_ARRAY && bytes) {
            DeltaReader lengths = DeltaReader.take(page);
            return varying(page, () -> (int) lengths.next());
        } else if (encoding == Encoding.DELTA_BYTE_ARRAY && bytes) {
            return prefixed(page);
        } else if (encoding == Encoding.BYTE_STREAM_SPLIT && width > 0 && type != Type.BOOLEAN) {
            return plain(joinStreams(page));
        }
        throw new Malformed("a page of " + type + " has the encoding " + encoding);
    }

    private static IntConsumer each(Runnable readOne) {
        return count -> {
            for (int i = 0; i < count; i++) {
                readOne.run();
            }
        };
    }

    private static int advance(ByteBuffer page, long length) {
        Malformed.unless(length >= 0 && length <= page.remaining(), "a page has too few values");
        int start = page.arrayOffset() + page.position();
        page.position(page.position() + (int) length);
        return start;
    }

    private ValuesReader varying(ByteBuffer page, IntSupplier lengths) {
        return new ValuesReader(
                each(() -> {
                    int length = lengths.getAsInt();
                    sink.append(page.array(), advance(page, length), length);
                }),
                each(() -> advance(page, lengths.getAsInt())));
    }

    private ValuesReader plain(ByteBuffer page) {
        return width == 0
                ? varying(page, page::getInt)
                : new ValuesReader(
                        count -> sink.appendAll(page.array(), advance(page, (long) count * width), count),
                        count -> advance(page, (long) count * width));
    }

    private ValuesReader booleans(RunReader bits) {
        IntConsumer read = count -> {
            bits.read(integers, count);
            for (int i = 0; i < count; i++) {
                scratch[i] = (byte) integers[i];
            }
            sink.appendAll(scratch, 0, count);
        };
        return new ValuesReader(read, bits::advance);
    }

    private ValuesReader deltas(DeltaReader deltas) {
        IntConsumer read = count -> {
            for (int i = 0; i < count; i++) {
                if (width == 4) {
                    INTS.set(scratch, 4 * i, (int) deltas.next());
                } else {
                    LONGS.set(scratch, 8 * i, deltas.next());
                }
            }
            sink.appendAll(scratch, 0, count);
        };
        return new ValuesReader(read, each(deltas::next));
    }

    private ValuesReader fromDictionary(RunReader indexes) {
        Dictionary entries = dictionary;
        if (entries == null) {
            throw new Malformed("a page refers to a dictionary that is missing");
        }
        byte[] bytes = entries.bytes();
        IntConsumer read = count -> {
            indexes.read(integers, count);
            for (int i = 0; i < count; i++) {
                int index = integers[i];
                Malformed.unless(index >= 0 && index < entries.size(), "a value is not in its dictionary");
                if (width == 4) {
                    INTS.set(scratch, 4 * i, (int) INTS.get(bytes, 4 * index));
                } else if (width == 8) {
                    LONGS.set(scratch, 8 * i, (long) LONGS.get(bytes, 8 * index));
                } else if (width == 2) {
                    SHORTS.set(scratch, 2 * i, (short) SHORTS.get(bytes, 2 * index));
                } else if (width == 0) {
                    int start = entries.starts()[index];
                    sink.append(bytes, start, (int) INTS.get(bytes, start - 4));
                } else {
                    sink.append(bytes, index * width, width);
                }
            }
            if (width == 2 || width == 4 || width == 8) {
                sink.appendAll(scratch, 0, count);
            }
        };
        return new ValuesReader(read, indexes::advance);
    }

    /** After values were left out, a prefix from an earlier page would be a wrong one. */
    void forgetPrefix() {
        previous = new byte[0];
    }

    /** Each value shares a prefix with the one before. Old writers carried that across pages, so it is kept here. */
    private ValuesReader prefixed(ByteBuffer page) {
        DeltaReader prefixes = DeltaReader.take(page);
        DeltaReader suffixes = DeltaReader.take(page);
        Runnable next = () -> {
            int prefix = (int) prefixes.next();
            int suffix = (int) suffixes.next();
            Malformed.unless(prefix >= 0 && prefix <= previous.length, "a prefix is longer than the value before it");
            int start = advance(page, suffix);
            previous = Arrays.copyOf(previous, prefix + suffix);
            System.arraycopy(page.array(), start, previous, prefix, suffix);
        };
        return new ValuesReader(
                each(() -> {
                    next.run();
                    sink.append(previous, 0, previous.length);
                }),
                each(next));
    }

    private ByteBuffer joinStreams(ByteBuffer page) {
        Malformed.unless(page.remaining() % width == 0, "a page's byte streams differ in length");
        int count = page.remaining() / width;
        byte[] joined = new byte[page.remaining()];
        for (int stream = 0; stream < width && count > 0; stream++) {
            for (int i = 0; i < count; i++) {
                joined[i * width + stream] = page.get(stream * count + i);
            }
        }
        return ByteBuffer.wrap(joined);
    }
}
