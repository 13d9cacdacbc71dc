package dev.reactorgpu.spark.internal.stage;

import dev.reactorgpu.spark.internal.block.Block;
import java.util.List;

/** Where a task gets the blocks of one of its plan's inputs. */
public sealed interface InputLocation {
    /** No rows, only columns. */
    InputLocation NOTHING = new Inline(-1, List.of());

    /** Some neighbouring buckets of an earlier stage's output. */
    record Buckets(int stage, int from, int to, boolean ordered) implements InputLocation {}

    /** Some of the blocks that the driver has broadcast. */
    record Copy(long number, int from, int to) implements InputLocation {}

    /** A few blocks of an earlier stage, which travel with the task. */
    record Inline(int stage, List<Block> blocks) implements InputLocation {}
}
