/** Arrow IPC files and streams, as a dataset's files and as HTTP bodies. */
@NullMarked
package dev.reactorgpu.io.internal.arrow;

import org.jspecify.annotations.NullMarked;
