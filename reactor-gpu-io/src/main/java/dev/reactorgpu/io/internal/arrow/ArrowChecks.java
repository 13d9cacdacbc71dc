package dev.reactorgpu.io.internal.arrow;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.io.internal.stream.InvalidInputException;
import dev.reactorgpu.io.internal.stream.TooLargeException;
import java.math.BigDecimal;
import java.util.function.LongConsumer;
import org.apache.arrow.flatbuf.Decimal;
import org.apache.arrow.flatbuf.Endianness;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.Type;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.BaseLargeVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthVector;
import org.apache.arrow.vector.BaseVariableWidthViewVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.LargeVarCharVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ViewVarCharVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.arrow.vector.util.Text;
import org.apache.arrow.vector.validate.ValidateVectorBufferVisitor;
import org.jspecify.annotations.Nullable;

/** What Arrow's reader takes on trust. A damaged message must neither become a wrong table nor cost far more than its size. */
final class ArrowChecks {
    /** A map takes two levels in Arrow. */
    private static final int MAX_DEPTH = 2 * Types.MAX_DEPTH + 2;

    private ArrowChecks() {}

    static Schema readSchema(Message header) {
        require(header.headerType() == MessageHeader.Schema, "The Arrow stream does not begin with a schema.");
        checkSchema((org.apache.arrow.flatbuf.Schema) header.header(new org.apache.arrow.flatbuf.Schema()));
        return MessageSerializer.deserializeSchema(header);
    }

    static void checkSchema(org.apache.arrow.flatbuf.Schema schema) {
        require(schema.endianness() == Endianness.Little, "The Arrow stream is big-endian.");
        long room = schema.getByteBuffer().capacity();
        for (int i = 0; i < schema.fieldsLength(); i++) {
            room = checkField(schema.fields(i), 0, room);
        }
    }

    /** Fields are linked by offsets, which can loop or repeat. Returns the bytes that remain for other fields. */
    private static long checkField(org.apache.arrow.flatbuf.Field field, int depth, long room) {
        long left = room - Long.BYTES;
        require(left >= 0 && depth <= MAX_DEPTH, "The Arrow schema is damaged or nested too deeply.");
        if (field.typeType() == Type.Decimal && field.type(new Decimal()) instanceof Decimal decimal) {
            require(decimal.bitWidth() >= 128, "Column \"" + field.name() + "\" is a decimal of fewer than 128 bits.");
        }
        for (int i = 0; i < field.childrenLength(); i++) {
            left = checkField(field.children(i), depth + 1, left);
        }
        return left;
    }

    /**
     * Gives the batch as checked vectors, which {@code owner} closes.
     *
     * @param growth see {@link StoredBatch#growth}
     */
    static VectorSchemaRoot load(
            Schema schema, ArrowRecordBatch batch, LongConsumer growth, BufferAllocator allocator, Owned owner) {
        VectorSchemaRoot vectors = owner.add(VectorSchemaRoot.create(schema, allocator));
        VectorSchemaRoot root = new VectorSchemaRoot(schema, vectors.getFieldVectors(), batch.getLength()) {
            /** Arrow would fill a column that is too short with zeroes. */
            @Override
            public void setRowCount(int rows) {}
        };
        new VectorLoader(root).load(batch);
        checkValues(root, growth);
        return root;
    }

    private static void checkValues(VectorSchemaRoot root, LongConsumer growth) {
        for (FieldVector vector : root.getFieldVectors()) {
            String column = "Column \"" + vector.getField().getName() + "\"";
            require(
                    vector.getValueCount() == root.getRowCount(),
                    column + " has " + vector.getValueCount() + " values, but its batch has " + root.getRowCount()
                            + " rows.");
            try {
                vector.accept(new BufferSizes(), null);
                checkData(vector, growth);
            } catch (TooLargeException e) {
                throw e;
            } catch (RuntimeException e) {
                throw new InvalidInputException(column + " is damaged: " + e.getMessage(), e);
            }
            require(
                    vector.getField().isNullable() || vector.getNullCount() == 0,
                    column + " is not nullable, but holds a null.");
        }
    }

    /** Arrow's own check lets offsets start below zero, and refuses decimals that use all of their digits. */
    private static void checkData(FieldVector vector, LongConsumer growth) {
        checkOffsets(vector);
        if (vector.getField().getType() instanceof ArrowType.Decimal type) {
            for (int row = 0; row < vector.getValueCount(); row++) {
                require(
                        !(vector.getObject(row) instanceof BigDecimal value)
                                || value.precision() <= type.getPrecision(),
                        "A decimal has more digits than its type.");
            }
        } else if (vector instanceof VarCharVector text) {
            text.validateScalars();
        } else if (vector instanceof LargeVarCharVector text) {
            text.validateScalars();
        } else if (vector instanceof BaseVariableWidthViewVector views) {
            growth.accept(sharedBytes(views));
            checkViews(views);
        }
        vector.getChildrenFromFields().forEach(child -> checkData(child, growth));
    }

    /** Many views can point at the same bytes, which a table repeats. */
    private static long sharedBytes(BaseVariableWidthViewVector views) {
        long bytes =
                -views.getDataBuffers().stream().mapToLong(ArrowBuf::capacity).sum();
        for (int row = 0; row < views.getValueCount(); row++) {
            int length = views.isNull(row) ? 0 : views.getValueLength(row);
            bytes += length > BaseVariableWidthViewVector.INLINE_SIZE ? length : 0;
        }
        return Math.max(0, bytes);
    }

    /** Reading a view allocates the length that it claims. */
    private static void checkViews(BaseVariableWidthViewVector views) {
        long longest = views.getDataBuffers().stream()
                .mapToLong(ArrowBuf::capacity)
                .reduce(BaseVariableWidthViewVector.INLINE_SIZE, Math::max);
        for (int row = 0; row < views.getValueCount(); row++) {
            if (!views.isNull(row)) {
                int length = views.getValueLength(row);
                require(length >= 0 && length <= longest, "A value is longer than its buffer.");
                byte[] value = views.get(row);
                require(!(views instanceof ViewVarCharVector) || Text.validateUTF8NoThrow(value), "It is not UTF-8.");
            }
        }
    }

    private static void checkOffsets(FieldVector vector) {
        boolean narrow = vector instanceof ListVector || vector instanceof BaseVariableWidthVector;
        boolean wide = vector instanceof LargeListVector || vector instanceof BaseLargeVariableWidthVector;
        if (vector.getValueCount() > 0 && (narrow || wide)) {
            ArrowBuf offsets = vector.getOffsetBuffer();
            long previous = 0;
            for (long i = 0; i <= vector.getValueCount(); i++) {
                long offset = wide ? offsets.getLong(i * Long.BYTES) : offsets.getInt(i * Integer.BYTES);
                require(offset >= previous, "Its offsets are negative or out of order.");
                previous = offset;
            }
        }
    }

    /** Spark 4.0 puts its Arrow 18 before ours, and that refuses to check views. */
    private static final class BufferSizes extends ValidateVectorBufferVisitor {
        @Override
        public @Nullable Void visit(BaseVariableWidthViewVector views, @Nullable Void unused) {
            long rows = views.getValueCount();
            require(
                    rows >= 0
                            && views.getValidityBuffer().capacity() * Byte.SIZE >= rows
                            && views.getDataBuffer().capacity() >= rows * BaseVariableWidthViewVector.ELEMENT_SIZE,
                    "Its buffers are too short for its values.");
            return null;
        }
    }

    private static void require(boolean holds, String problem) {
        if (!holds) {
            throw new InvalidInputException(problem);
        }
    }
}
