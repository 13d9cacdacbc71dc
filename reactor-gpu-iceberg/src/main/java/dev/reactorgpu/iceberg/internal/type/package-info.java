/** Iceberg's types and values as Arrow's, and back. */
@NullMarked
package dev.reactorgpu.iceberg.internal.type;

import org.jspecify.annotations.NullMarked;
