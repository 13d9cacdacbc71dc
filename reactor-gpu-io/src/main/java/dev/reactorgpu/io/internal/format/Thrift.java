package dev.reactorgpu.io.internal.format;

import dev.reactorgpu.io.internal.value.Malformed;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import shaded.parquet.org.apache.thrift.TBase;
import shaded.parquet.org.apache.thrift.TException;
import shaded.parquet.org.apache.thrift.TFieldIdEnum;
import shaded.parquet.org.apache.thrift.protocol.TCompactProtocol;
import shaded.parquet.org.apache.thrift.protocol.TField;
import shaded.parquet.org.apache.thrift.protocol.TList;
import shaded.parquet.org.apache.thrift.protocol.TProtocolException;
import shaded.parquet.org.apache.thrift.protocol.TProtocolUtil;
import shaded.parquet.org.apache.thrift.protocol.TStruct;
import shaded.parquet.org.apache.thrift.transport.TIOStreamTransport;
import shaded.parquet.org.apache.thrift.transport.TTransportException;

/** Reads and writes Thrift structures. No length in the input can make it allocate more than the input could fill. */
public final class Thrift {
    private static final int MAX_DEPTH = 32;

    // Parquet leaves the class with these types out of its copy of Thrift.
    private static final byte STOP = 0;
    private static final byte STRUCT = 12;

    private Thrift() {}

    /** Fills {@code target} from the buffer, and moves the buffer's position past it. */
    public static <T extends TBase<?, ?>> T read(T target, ByteBuffer bytes) {
        try {
            target.read(new Bounded(bytes));
            return target;
        } catch (TException | RuntimeException | StackOverflowError e) {
            throw new Malformed("its " + target.getClass().getSimpleName() + " cannot be parsed", e);
        }
    }

    public static byte[] write(TBase<?, ?> source) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(128);
        try {
            source.write(new TCompactProtocol(new TIOStreamTransport(out)));
        } catch (TException e) {
            throw new IllegalStateException(e);
        }
        return out.toByteArray();
    }

    static short firstFieldId(ByteBuffer struct) {
        return walk(struct, in -> in.readFieldBegin().id);
    }

    /** The bytes of a field that the struct has. */
    static ByteBuffer field(ByteBuffer struct, TFieldIdEnum wanted) {
        return walk(struct, in -> {
            for (TField field = in.readFieldBegin(); field.type != STOP; field = in.readFieldBegin()) {
                ByteBuffer value = in.skipValue(field.type);
                if (field.id == wanted.getThriftFieldId()) {
                    return value;
                }
            }
            throw new TProtocolException("No field " + wanted);
        });
    }

    /** The bytes of each struct in a list. */
    static List<ByteBuffer> structs(ByteBuffer list) {
        return walk(list, in -> {
            List<ByteBuffer> structs = new ArrayList<>();
            for (int left = in.readListBegin().size; left > 0; left--) {
                structs.add(in.skipValue(STRUCT));
            }
            return structs;
        });
    }

    private interface Walk<T> {
        T over(Bounded in) throws TException;
    }

    /** Leaves the buffer's position as it is. */
    private static <T> T walk(ByteBuffer bytes, Walk<T> walk) {
        try {
            return walk.over(new Bounded(bytes.duplicate()));
        } catch (TException e) {
            throw new Malformed("its schema cannot be parsed", e);
        }
    }

    private static final class Bounded extends TCompactProtocol {
        private final ByteBuffer bytes;
        private int depth;

        Bounded(ByteBuffer bytes) throws TTransportException {
            super(new TIOStreamTransport(new BufferStream(bytes)), bytes.remaining(), bytes.remaining());
            this.bytes = bytes;
        }

        ByteBuffer skipValue(byte type) throws TException {
            int start = bytes.position();
            TProtocolUtil.skip(this, type, MAX_DEPTH);
            return bytes.slice(start, bytes.position() - start);
        }

        @Override
        public TStruct readStructBegin() throws TException {
            if (++depth > MAX_DEPTH) {
                throw new TProtocolException("Nested too deeply");
            }
            return super.readStructBegin();
        }

        @Override
        public void readStructEnd() throws TException {
            depth--;
            super.readStructEnd();
        }

        @Override
        public TList readListBegin() throws TException {
            TList list = super.readListBegin();
            if (list.size > bytes.remaining()) {
                throw new TProtocolException("A list is longer than the input");
            }
            return list;
        }
    }

    private static final class BufferStream extends InputStream {
        private final ByteBuffer bytes;

        BufferStream(ByteBuffer bytes) {
            this.bytes = bytes;
        }

        @Override
        public int read() {
            return bytes.hasRemaining() ? bytes.get() & 0xFF : -1;
        }

        @Override
        public int read(byte[] target, int offset, int length) {
            int count = Math.min(length, bytes.remaining());
            bytes.get(target, offset, count);
            return count == 0 && length > 0 ? -1 : count;
        }
    }
}
