/** Turns a flux of records into tables, and keeps track of their offsets. */
@NullMarked
package dev.reactorgpu.internal.batching;

import org.jspecify.annotations.NullMarked;
