/** A workload derived from TPC-H: its data, its queries as frames, and the answers to check them against. */
@NullMarked
package dev.reactorgpu.jmh.tpch;

import org.jspecify.annotations.NullMarked;
