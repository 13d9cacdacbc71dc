package dev.reactorgpu.jmh.serving;

import java.util.List;
import java.util.Set;

/** The totals for each shop of one channel's sales from some amount up, with the right answer. */
record Question(long leastAmount, String channel, Set<Total> expected) {
    record Total(int shop, long amount, long sales) {}

    /** Takes the rows in any order. */
    void check(List<Total> answer) {
        if (answer.size() != expected.size() || !expected.equals(Set.copyOf(answer))) {
            throw new IllegalStateException(
                    "The answer for " + channel + " from " + leastAmount + " is wrong: " + answer);
        }
    }
}
