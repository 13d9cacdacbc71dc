/** From rows to data files, and the commits that add those to a table. */
@NullMarked
package dev.reactorgpu.iceberg.internal.write;

import org.jspecify.annotations.NullMarked;
