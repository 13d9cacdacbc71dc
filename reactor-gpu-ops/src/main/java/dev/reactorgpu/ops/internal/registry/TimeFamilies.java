package dev.reactorgpu.ops.internal.registry;

import dev.reactorgpu.ops.internal.function.DateFunctions;
import java.util.List;

/** The classes that define functions of dates and timestamps. */
final class TimeFamilies {
    static final List<Class<?>> ALL = List.of(DateFunctions.class);

    private TimeFamilies() {}
}
