package dev.reactorgpu.ops;

import dev.reactorgpu.Experimental;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.operator.OperatorStats;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** What each operator of one run did. Immutable. */
@Experimental
public final class Profile {
    private final List<Entry> operators;

    Profile(List<QueryExecution.Measured> measured) {
        operators = measured.stream().map(Entry::new).toList();
    }

    /** Each operator before its inputs. */
    public List<Entry> operators() {
        return operators;
    }

    /** One operator. */
    public static final class Entry {
        private final String description;
        private final int depth;
        private final OperatorStats.Reading reading;

        private Entry(QueryExecution.Measured operator) {
            description = operator.description();
            depth = operator.depth();
            reading = operator.stats().read();
        }

        /** Its line in {@link Frame#explain}. */
        public String description() {
            return description;
        }

        /** How far it is from the end of the plan. */
        public int depth() {
            return depth;
        }

        /** The rows that it emitted. */
        public long rowCount() {
            return reading.rows();
        }

        /** From its subscription to its last signal, which includes waiting for its inputs. */
        public Duration elapsed() {
            return reading.elapsed();
        }

        /** The time of its steps, summed over the streams. A source's own work is not in it. */
        public Duration stepTime() {
            return reading.stepTime();
        }

        /** The most that the tables it made held at once, in any tier. */
        public long peakBytes() {
            return reading.peakBytes();
        }

        /** How much of those tables had to leave the device. */
        public long spilledBytes() {
            return reading.spilledBytes();
        }

        /** What it chose at run time, or nothing if it had no choice. */
        public String strategy() {
            return reading.strategy();
        }

        /** Whether it ran inside one kernel with its neighbours. The step's time and tables then count for the last of them. */
        public boolean isFused() {
            return reading.fused();
        }

        @Override
        public String toString() {
            return String.format(
                    Locale.ROOT,
                    "%12d %8d %8d %10s %10s  %s%s%s",
                    rowCount(),
                    elapsed().toMillis(),
                    stepTime().toMillis(),
                    Sizes.format(peakBytes()),
                    Sizes.format(spilledBytes()),
                    "  ".repeat(depth),
                    description,
                    (strategy().isEmpty() ? "" : "  {" + strategy() + "}") + (isFused() ? "  {fused}" : ""));
        }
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
