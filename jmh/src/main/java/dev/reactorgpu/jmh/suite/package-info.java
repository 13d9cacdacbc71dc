/** Times a suite of queries here and in DuckDB, and compares the answers. */
@NullMarked
package dev.reactorgpu.jmh.suite;

import org.jspecify.annotations.NullMarked;
