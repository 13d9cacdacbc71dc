/** Scans from object storage, with and without a delay. */
@NullMarked
package dev.reactorgpu.jmh.storage;

import org.jspecify.annotations.NullMarked;
