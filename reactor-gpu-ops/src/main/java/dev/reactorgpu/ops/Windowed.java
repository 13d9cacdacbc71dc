package dev.reactorgpu.ops;

import dev.reactorgpu.ops.internal.analyzer.AggregateCall;
import dev.reactorgpu.ops.internal.analyzer.EventTimeAnalyzer;
import dev.reactorgpu.ops.internal.analyzer.Streaming;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import java.util.List;

/** A frame, its keys and its time windows. Immutable. */
public final class Windowed {
    private final Frame rows;
    private final List<UnresolvedExpr.Aliased> keys;
    private final EventTimeAnalyzer.WindowSpec window;
    private final EventTimeAnalyzer.TimeSpec time;

    Windowed(Frame rows, List<UnresolvedExpr.Aliased> keys, TimeWindow window, EventTime time) {
        this.rows = rows;
        this.keys = keys;
        this.window = window.spec;
        this.time = time.spec;
    }

    /**
     * Gives a row for each key in each window that has rows: {@code window_start}, {@code window_end}, the keys and the aggregates. It
     * comes once, when the window closes or the input completes. It does not run on a cluster.
     */
    public Frame aggregate(Aggregate... aggregates) {
        List<AggregateCall> calls = Frame.calls(aggregates);
        return rows.then(
                        EventTimeAnalyzer.WINDOW_STEP,
                        Frame.expressions(keys, calls),
                        input -> EventTimeAnalyzer.windows(input, time, window, keys, calls))
                .streaming(Streaming.FIRST);
    }
}
