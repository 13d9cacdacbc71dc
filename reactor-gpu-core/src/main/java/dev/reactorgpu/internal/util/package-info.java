/** Small helpers with no knowledge of tables. */
@NullMarked
package dev.reactorgpu.internal.util;

import org.jspecify.annotations.NullMarked;
