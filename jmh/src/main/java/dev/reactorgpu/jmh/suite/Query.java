package dev.reactorgpu.jmh.suite;

import dev.reactorgpu.ops.Frame;
import java.util.List;

/** A query, and the columns that decide the order of its rows. */
public record Query(Frame frame, List<String> orderedBy) {
    public Query(Frame frame, String... orderedBy) {
        this(frame, List.of(orderedBy));
    }
}
