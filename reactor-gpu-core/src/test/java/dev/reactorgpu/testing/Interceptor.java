package dev.reactorgpu.testing;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Tells a test the name of each method that is about to be called on an object. */
public final class Interceptor {
    private Interceptor() {}

    public static <T> T wrap(Class<T> type, T real, Consumer<String> before) {
        return wrap(type, real, before, result -> result);
    }

    public static <T> T wrap(Class<T> type, T real, Consumer<String> before, UnaryOperator<Object> after) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                    before.accept(method.getName());
                    try {
                        return after.apply(method.invoke(real, arguments));
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                }));
    }
}
