package dev.reactorgpu.testing;

import dev.reactorgpu.internal.backend.Backend;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Wraps a backend so that, once told, its work fails for good, as it does after a fatal CUDA error. */
public final class DyingDevice implements UnaryOperator<Backend> {
    public static final String MESSAGE = "an illegal memory access was encountered";

    private static final Set<String> WORK = Set.of("allocate", "upload", "download", "await");

    private volatile boolean dead;

    private static final class Fatal extends RuntimeException {
        Fatal() {
            super(MESSAGE);
        }
    }

    public void die() {
        dead = true;
    }

    @Override
    public Backend apply(Backend real) {
        return (Backend) Proxy.newProxyInstance(
                Backend.class.getClassLoader(), new Class<?>[] {Backend.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("isFatal")) {
                        return arguments[0] instanceof Fatal;
                    }
                    if (dead && WORK.contains(method.getName())) {
                        throw new Fatal();
                    }
                    try {
                        return method.invoke(real, arguments);
                    } catch (InvocationTargetException e) {
                        throw e.getCause();
                    }
                });
    }
}
