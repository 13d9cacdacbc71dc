/** Arrow IPC files and streams as a dataset's files. */
@NullMarked
package dev.reactorgpu.io.internal.arrow;

import org.jspecify.annotations.NullMarked;
