package dev.reactorgpu.spark.internal.plan;

import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.stage.Routing;
import java.util.List;
import java.util.function.Supplier;

/** Runs stages for the planner, which decides on each from the sizes of the earlier ones. Thread-safe, and the methods block. */
public interface Stager {
    /** Runs a stage, whose output is likely to have {@code estimate} bytes. That may be NaN. */
    StageOutput run(Fragment fragment, Routing routing, double estimate);

    /** Brings a small output to the driver, in order. */
    List<Block> collect(StageOutput output);

    /** Gives every executor a copy, and returns its number. */
    long broadcast(List<Block> blocks);

    /** Begins work that may run stages beside the caller's. The result waits for it, and throws its failure. */
    <T> Supplier<T> begin(Supplier<T> work);
}
