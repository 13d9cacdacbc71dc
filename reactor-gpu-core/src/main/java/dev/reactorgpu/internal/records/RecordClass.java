package dev.reactorgpu.internal.records;

import dev.reactorgpu.error.GpuException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A record's components and its canonical constructor, which are looked up once for each class. */
public final class RecordClass {
    private static final ClassValue<RecordClass> KNOWN = new ClassValue<>() {
        @Override
        protected RecordClass computeValue(Class<?> type) {
            try {
                return new RecordClass(type);
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    };

    private final String name;
    private final List<RecordComponent> components;
    private final MethodHandle constructor;

    private RecordClass(Class<?> type) throws ReflectiveOperationException {
        name = type.getSimpleName();
        components = List.of(type.getRecordComponents());
        Constructor<?> canonical = type.getDeclaredConstructor(
                components.stream().map(RecordComponent::getType).toArray(Class<?>[]::new));
        canonical.setAccessible(true);
        constructor = MethodHandles.lookup()
                .unreflectConstructor(canonical)
                .asFixedArity()
                .asSpreader(Object[].class, components.size())
                .asType(MethodType.methodType(Object.class, Object[].class));
    }

    public static RecordClass of(Class<?> type) {
        return KNOWN.get(type);
    }

    public List<RecordComponent> components() {
        return components;
    }

    public Object create(@Nullable Object[] values) {
        try {
            return (Object) constructor.invokeExact(values);
        } catch (Throwable e) {
            throw new GpuException("A row could not become a " + name + ": " + e, e);
        }
    }
}
