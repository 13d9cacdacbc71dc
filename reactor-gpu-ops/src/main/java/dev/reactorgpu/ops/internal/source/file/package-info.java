/** Files of any format as a source of plans. */
@NullMarked
package dev.reactorgpu.ops.internal.source.file;

import org.jspecify.annotations.NullMarked;
