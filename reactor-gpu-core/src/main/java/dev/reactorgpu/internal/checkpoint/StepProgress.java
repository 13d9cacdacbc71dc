package dev.reactorgpu.internal.checkpoint;

import java.util.List;

/**
 * What a step with state needs to rebuild that state from replayed rows, and to repeat none of its output.
 *
 * @param step describes it, so that another step does not take this for its own
 * @param watermark in the unit of the step's time column. All that ends by then has been emitted
 * @param spans the input that the step has seen beyond the stored offsets, in order. Each span covers those before it
 */
public record StepProgress(String step, long watermark, List<Span> spans) {

    public StepProgress {
        spans = List.copyOf(spans);
    }

    /** The records after the previous span and up to {@code end}. Those with a time before {@code lateBefore} were late. */
    public record Span(Offsets end, long lateBefore) {}
}
