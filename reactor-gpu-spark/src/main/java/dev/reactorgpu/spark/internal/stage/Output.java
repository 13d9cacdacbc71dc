package dev.reactorgpu.spark.internal.stage;

/**
 * What a stage's tasks do with their rows.
 *
 * @param reportBytes a task that puts out no more than this also sends its blocks to the driver, with its report
 * @param fileBytes a block of at least this size is a file of its own, and a smaller one is a record of Spark's shuffle
 */
public record Output(Routing routing, long reportBytes, long fileBytes) {}
