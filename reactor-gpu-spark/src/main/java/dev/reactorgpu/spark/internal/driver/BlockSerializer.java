package dev.reactorgpu.spark.internal.driver;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.concurrent.Callable;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import scala.reflect.ClassTag;

/**
 * Writes a shuffle's records as they are: a bucket's number, and a block's length and bytes. Java's serializer would keep each
 * stream's last hundred blocks on the heap, and Kryo takes longer to start than a small task takes to run.
 */
@SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Spark's signatures.
final class BlockSerializer extends Serializer implements Serializable {
    private static final long serialVersionUID = 1L;

    /** Records do not depend on each other, so Spark may sort them as bytes. */
    @Override
    public boolean supportsRelocationOfSerializedObjects() {
        return true;
    }

    @Override
    public SerializerInstance newInstance() {
        return new SerializerInstance() {
            @Override
            public SerializationStream serializeStream(OutputStream out) {
                return new Writing(new DataOutputStream(out));
            }

            @Override
            public DeserializationStream deserializeStream(InputStream in) {
                return new Reading(new DataInputStream(in));
            }

            @Override
            public <T> ByteBuffer serialize(T value, ClassTag<T> tag) {
                throw onlyStreams();
            }

            @Override
            public <T> T deserialize(ByteBuffer bytes, ClassTag<T> tag) {
                throw onlyStreams();
            }

            @Override
            public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> tag) {
                throw onlyStreams();
            }
        };
    }

    private static UnsupportedOperationException onlyStreams() {
        return new UnsupportedOperationException("Only streams of keys and values are supported");
    }

    /** Scala declares no exceptions, but Spark knows the end of a stream and a failed fetch by their types. */
    private static <T, E extends Exception> T undeclared(Callable<T> io) throws E {
        try {
            return io.call();
        } catch (Exception e) {
            throw (E) e;
        }
    }

    private static final class Writing extends SerializationStream {
        private final DataOutputStream out;

        Writing(DataOutputStream out) {
            this.out = out;
        }

        @Override
        public <T> SerializationStream writeObject(T value, ClassTag<T> tag) {
            return undeclared(() -> {
                if (value instanceof byte[] block) {
                    out.writeInt(block.length);
                    out.write(block);
                } else {
                    out.writeInt((Integer) value);
                }
                return this;
            });
        }

        @Override
        public void flush() {
            undeclared(() -> {
                out.flush();
                return this;
            });
        }

        @Override
        public void close() {
            undeclared(() -> {
                out.close();
                return this;
            });
        }
    }

    private static final class Reading extends DeserializationStream {
        private final DataInputStream in;

        Reading(DataInputStream in) {
            this.in = in;
        }

        @Override
        public <T> T readKey(ClassTag<T> tag) {
            return (T) undeclared(in::readInt);
        }

        @Override
        public <T> T readValue(ClassTag<T> tag) {
            return (T) undeclared(() -> {
                try {
                    byte[] block = new byte[in.readInt()];
                    in.readFully(block);
                    return block;
                } catch (EOFException e) {
                    // Spark would take this one for the regular end.
                    throw new IOException("A shuffle's block is cut off", e);
                }
            });
        }

        @Override
        public <T> T readObject(ClassTag<T> tag) {
            throw onlyStreams();
        }

        @Override
        public void close() {
            undeclared(() -> {
                in.close();
                return this;
            });
        }
    }
}
