/** The partitioned-write benchmark: our pipeline and its peers, on the same generated files. */
@NullMarked
package dev.reactorgpu.jmh.job;

import org.jspecify.annotations.NullMarked;
