/** Local files and S3 behind one small, blocking interface. */
@NullMarked
package dev.reactorgpu.io.internal.storage;

import org.jspecify.annotations.NullMarked;
