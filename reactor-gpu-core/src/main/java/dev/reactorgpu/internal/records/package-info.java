/** Copies Java values into host columns and back, a column at a time. */
@NullMarked
package dev.reactorgpu.internal.records;

import org.jspecify.annotations.NullMarked;
