package dev.reactorgpu.internal.records;

import static java.lang.invoke.MethodType.methodType;

import dev.reactorgpu.error.GpuException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import org.jspecify.annotations.Nullable;

/** Reads one component of records. Use {@link #bits} if it is primitive, and {@link #value} otherwise. */
public final class Accessor {
    private final String name;
    private final boolean primitive;
    private final MethodHandle handle;

    public Accessor(RecordComponent component) {
        name = component.getName();
        Class<?> type = component.getType();
        primitive = type.isPrimitive();
        Method method = component.getAccessor();
        method.setAccessible(true);
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            MethodHandle read = lookup.unreflect(method);
            if (type == float.class) {
                read = MethodHandles.filterReturnValue(
                        read, lookup.findStatic(Float.class, "floatToRawIntBits", methodType(int.class, type)));
            } else if (type == double.class) {
                read = MethodHandles.filterReturnValue(
                        read, lookup.findStatic(Double.class, "doubleToRawLongBits", methodType(long.class, type)));
            }
            handle = MethodHandles.explicitCastArguments(
                    read, methodType(primitive ? long.class : Object.class, Object.class));
        } catch (ReflectiveOperationException e) {
            throw unreadable(e);
        }
    }

    boolean isPrimitive() {
        return primitive;
    }

    /** The value as it lies in a column. */
    long bits(Object record) {
        try {
            return (long) handle.invokeExact(record);
        } catch (Throwable e) {
            throw unreadable(e);
        }
    }

    @Nullable
    Object value(Object record) {
        try {
            return (Object) handle.invokeExact(record);
        } catch (Throwable e) {
            throw unreadable(e);
        }
    }

    private GpuException unreadable(Throwable cause) {
        return new GpuException("Component \"" + name + "\" could not be read.", cause);
    }
}
