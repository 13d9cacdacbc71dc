package dev.reactorgpu.ops.internal.registry;

import dev.reactorgpu.ops.internal.function.BucketFunctions;
import dev.reactorgpu.ops.internal.function.CalendarFunctions;
import dev.reactorgpu.ops.internal.function.DateFunctions;
import dev.reactorgpu.ops.internal.function.TimeCasts;
import dev.reactorgpu.ops.internal.function.TimeTextFunctions;
import dev.reactorgpu.ops.internal.function.ZoneFunctions;
import java.util.List;

/** The classes that define functions of dates and timestamps. */
final class TimeFamilies {
    static final List<Class<?>> ALL = List.of(
            DateFunctions.class,
            CalendarFunctions.class,
            BucketFunctions.class,
            ZoneFunctions.class,
            TimeCasts.class,
            TimeTextFunctions.class);

    private TimeFamilies() {}
}
