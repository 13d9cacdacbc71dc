/** One schema for files whose columns differ, in any format that stores types. */
@NullMarked
package dev.reactorgpu.io.internal.union;

import org.jspecify.annotations.NullMarked;
