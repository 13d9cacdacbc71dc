/** Queries derived from TPC-DS, and their tables. */
@NullMarked
package dev.reactorgpu.jmh.tpcds;

import org.jspecify.annotations.NullMarked;
