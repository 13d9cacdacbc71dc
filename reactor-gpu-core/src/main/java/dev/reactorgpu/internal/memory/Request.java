package dev.reactorgpu.internal.memory;

import java.util.List;

/**
 * A step's wish for a stream and for device memory.
 *
 * @param depth the stage's distance from the end of its pipeline; the nearest goes first
 * @param bytes scratch and output; the semaphore adds what it takes to bring spilled inputs back
 * @param inputs tables that must stay on the device during the step
 * @param source whether the step brings new data in, and so may fill only part of the budget
 * @param alone whether it must have the device to itself
 */
public record Request(
        Activity pipeline, int depth, long bytes, List<TableCell> inputs, boolean source, boolean alone) {}
