package dev.reactorgpu.spark.internal.ship;

import dev.reactorgpu.io.IoInternals;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.internal.scan.ParquetScanSpec;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import java.io.InvalidObjectException;
import java.io.Serializable;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** Serializable forms of the library's values, which turn back into them when they are read. */
final class SerialProxies {
    private SerialProxies() {}

    static Object of(Object value) {
        if (value instanceof Schema schema) {
            return new OfSchema(schema.serializeAsMessage(), false);
        } else if (value instanceof Field field) {
            return new OfSchema(new Schema(List.of(field)).serializeAsMessage(), true);
        } else if (value instanceof ArrowType type) {
            return new OfType(Field.nullable("", type));
        } else if (value instanceof Symbol symbol && symbol.isScratch()) {
            throw new IllegalStateException(
                    "The scratch column " + symbol + " cannot be sent, since its id is another column's elsewhere");
        } else if (value instanceof Operation operation) {
            return new OfOperation(operation.name());
        } else if (value instanceof ParquetSource source) {
            return new OfSource(IoInternals.spec(source));
        } else if (value instanceof Record record && !(value instanceof Serializable) && isInternal(value.getClass())) {
            return OfRecord.of(record);
        }
        return value;
    }

    private static boolean isInternal(Class<?> type) {
        return type.getName().startsWith("dev.reactorgpu.") && type.getName().contains(".internal.");
    }

    private record OfSchema(byte[] message, boolean isField) implements Serializable {
        private Object readResolve() {
            Schema schema = Schema.deserializeMessage(ByteBuffer.wrap(message));
            return isField ? schema.getFields().get(0) : schema;
        }
    }

    private record OfType(Field field) implements Serializable {
        private Object readResolve() {
            return field.getType();
        }
    }

    private record OfOperation(String name) implements Serializable {
        private Object readResolve() {
            return FunctionRegistry.operation(name);
        }
    }

    private record OfSource(ParquetScanSpec spec) implements Serializable {
        private Object readResolve() {
            return IoInternals.source(spec);
        }
    }

    private record OfRecord(Class<?> type, @Nullable Object[] components) implements Serializable {
        static OfRecord of(Record record) {
            RecordComponent[] parts = record.getClass().getRecordComponents();
            @Nullable Object[] values = new Object[parts.length];
            try {
                for (int i = 0; i < parts.length; i++) {
                    Method accessor = parts[i].getAccessor();
                    accessor.setAccessible(true);
                    values[i] = accessor.invoke(record);
                }
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
            return new OfRecord(record.getClass(), values);
        }

        private Object readResolve() throws InvalidObjectException {
            if (!type.isRecord() || !isInternal(type)) {
                throw new InvalidObjectException(type + " is not one of the library's records");
            }
            try {
                Constructor<?> canonical = type.getDeclaredConstructor(Stream.of(type.getRecordComponents())
                        .map(RecordComponent::getType)
                        .toArray(Class<?>[]::new));
                canonical.setAccessible(true);
                return canonical.newInstance(components);
            } catch (ReflectiveOperationException e) {
                throw new InvalidObjectException(type + " cannot be made: " + e);
            }
        }
    }
}
