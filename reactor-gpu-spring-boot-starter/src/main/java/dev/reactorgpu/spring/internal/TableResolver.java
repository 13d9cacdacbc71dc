package dev.reactorgpu.spring.internal;

import dev.reactorgpu.ops.Frame;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Gives SQL the tables of a format whose module may be absent. */
public interface TableResolver {
    /** Empty unless the location is of that format. */
    Optional<Frame> byLocation(String location);

    /** Empty if there is no catalog. */
    Optional<Function<List<String>, Frame>> byQualifiedName();
}
