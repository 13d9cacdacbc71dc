package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.internal.checkpoint.Checkpoint;
import dev.reactorgpu.internal.checkpoint.Offsets;
import dev.reactorgpu.internal.checkpoint.StepProgress;
import java.util.ArrayList;
import java.util.List;

/**
 * Makes the checkpoints of a step with state, which is never stored: a restart rebuilds it from the source. So a checkpoint has the last
 * position of the input before any row that the state needs, the closed time, and which of the rows since then were late.
 */
final class ProgressLedger {
    /** With more, every second one is forgotten, which only makes a restart read more. */
    private static final int MOST_CANDIDATES = 4096;

    private final String step;
    private final TimeGrid starts;
    private final List<Candidate> candidates = new ArrayList<>();
    private final List<Span> spans = new ArrayList<>();
    private Checkpoint emitted;
    private Offsets read;

    /** A position of the input, and the greatest time up to it. */
    private record Candidate(Checkpoint checkpoint, long greatest) {}

    /** Input up to an end, for which every limit from {@code least} to {@code most} finds the same late rows. */
    private record Span(Offsets end, long least, long most) {}

    ProgressLedger(String step, TimeGrid starts, TimeEvent.Resume resume) {
        this.step = step;
        this.starts = starts;
        Checkpoint first = resume.first();
        candidates.add(new Candidate(first, TimeGrid.NONE));
        read = first.read();
        emitted = first.claiming(resume.stored());
    }

    Checkpoint emitted() {
        return emitted;
    }

    void add(TimeEvent.Reached reached) {
        read = reached.checkpoint().read();
        spans.add(
                reached.least() < reached.lateBefore()
                        ? new Span(read, reached.lateBefore(), reached.lateBefore())
                        : new Span(read, TimeGrid.NONE, reached.least()));
        mergeSpans(TimeGrid.NONE);

        Candidate last = candidates.get(candidates.size() - 1);
        long greatest = Math.max(last.greatest, reached.greatest());
        if (candidates.size() > 1 && starts.floor(last.greatest) == starts.floor(greatest)) {
            candidates.remove(candidates.size() - 1);
        }
        if (candidates.size() == MOST_CANDIDATES) {
            for (int i = MOST_CANDIDATES - 1; i > 0; i -= 2) {
                candidates.remove(i);
            }
        }
        candidates.add(new Candidate(reached.checkpoint(), greatest));
    }

    /** Takes what {@link TimeState} says once the output up to the closed time has been made. */
    Checkpoint next(long closed, long earliestNeeded, long earliestRelevant) {
        while (candidates.size() > 1 && candidates.get(1).greatest < earliestNeeded) {
            candidates.remove(0);
        }
        Checkpoint restart = candidates.get(0).checkpoint;
        spans.removeIf(span -> restart.read().covers(span.end));
        mergeSpans(earliestRelevant);
        List<StepProgress.Span> seen = spans.stream()
                .map(span -> new StepProgress.Span(span.end, span.least))
                .toList();
        emitted = emitted.next(restart.progress().then(new StepProgress(step, closed, seen)), read);
        return emitted;
    }

    /** Neighbours become one if some limit suits both. So without late rows there is one span, and for tumbling windows always. */
    private void mergeSpans(long earliestRelevant) {
        List<Span> merged = new ArrayList<>();
        for (Span span : spans) {
            long least = span.least <= earliestRelevant ? TimeGrid.NONE : span.least;
            long most = Math.max(span.most, earliestRelevant);
            Span last = merged.isEmpty() ? null : merged.get(merged.size() - 1);
            if (last != null && Math.max(last.least, least) <= Math.min(last.most, most)) {
                merged.set(
                        merged.size() - 1, new Span(span.end, Math.max(last.least, least), Math.min(last.most, most)));
            } else {
                merged.add(new Span(span.end, least, most));
            }
        }
        spans.clear();
        spans.addAll(merged);
    }
}
