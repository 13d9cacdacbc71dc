package dev.reactorgpu.ops;

import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.exec.Meter;
import dev.reactorgpu.ops.internal.run.Execution;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** What each operator of one run did, with consumers before their inputs. */
public record Profile(List<Entry> operators) {
    /**
     * One operator.
     *
     * @param depth how far it is from the end of the plan
     * @param rows the rows that it emitted
     * @param elapsed from its subscription to its last signal, which includes waiting for its inputs
     * @param stepTime the time of its steps, summed over the streams; a source's own work is not in it
     * @param peakBytes the most that the tables it made held at once, in any tier
     * @param spilledBytes how much of those tables had to leave the device
     * @param strategy what it chose at run time, if it had a choice
     */
    public record Entry(
            String description,
            int depth,
            long rows,
            Duration elapsed,
            Duration stepTime,
            long peakBytes,
            long spilledBytes,
            String strategy) {
        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%12d %8d %8d %10s %10s  %s%s%s",
                    rows,
                    elapsed.toMillis(),
                    stepTime.toMillis(),
                    Sizes.format(peakBytes),
                    Sizes.format(spilledBytes),
                    "  ".repeat(depth),
                    description,
                    strategy.isEmpty() ? "" : "  {" + strategy + "}");
        }
    }

    static Profile of(List<Execution.Measured> operators) {
        return new Profile(operators.stream()
                .map(operator -> {
                    Meter.Reading reading = operator.meter().read();
                    return new Entry(
                            operator.description(),
                            operator.depth(),
                            reading.rows(),
                            reading.elapsed(),
                            reading.stepTime(),
                            reading.peakBytes(),
                            reading.spilledBytes(),
                            reading.strategy());
                })
                .toList());
    }

    /** A table with a line for each operator. */
    @Override
    public String toString() {
        return operators.stream()
                .map(Entry::toString)
                .collect(Collectors.joining(
                        "\n", "        rows       ms  step ms       peak    spilled  operator\n", "\n"));
    }
}
