/** What both backends share to find nearest centroids. */
@NullMarked
package dev.reactorgpu.ops.internal.vector;

import org.jspecify.annotations.NullMarked;
