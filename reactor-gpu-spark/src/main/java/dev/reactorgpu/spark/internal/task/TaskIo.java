package dev.reactorgpu.spark.internal.task;

import dev.reactorgpu.spark.internal.block.BlockSource;
import dev.reactorgpu.spark.internal.stage.InputLocation;
import java.util.function.Function;
import org.apache.spark.TaskContext;

/**
 * What Spark gives a running task.
 *
 * @param inputs finds the blocks of a location
 * @param owner the id of its stage's RDD
 */
public record TaskIo(TaskContext task, Function<InputLocation, BlockSource> inputs, int owner) {}
