/** The scan of files that are read from front to back, in pieces. It knows no format. */
@NullMarked
package dev.reactorgpu.io.internal.filescan;

import org.jspecify.annotations.NullMarked;
