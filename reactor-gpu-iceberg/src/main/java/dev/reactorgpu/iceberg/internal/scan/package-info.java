/** From a table's manifests to scans of its data files. */
@NullMarked
package dev.reactorgpu.iceberg.internal.scan;

import org.jspecify.annotations.NullMarked;
