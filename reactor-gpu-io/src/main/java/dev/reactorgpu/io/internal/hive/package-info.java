/** Partition keys as folder names. */
@NullMarked
package dev.reactorgpu.io.internal.hive;

import org.jspecify.annotations.NullMarked;
