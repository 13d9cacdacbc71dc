/** Generates the workload's tables. Their rows equal those of {@code io.trino.tpch}. */
@NullMarked
package dev.reactorgpu.jmh.tpch.data;

import org.jspecify.annotations.NullMarked;
