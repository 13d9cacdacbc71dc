/** Finds tables, and reaches their files through this project's storage layer. */
@NullMarked
package dev.reactorgpu.iceberg.internal.catalog;

import org.jspecify.annotations.NullMarked;
