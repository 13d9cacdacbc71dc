/** Tables that stay in a context between queries: how they are stored, scanned and replaced. */
@NullMarked
package dev.reactorgpu.ops.internal.cache;

import org.jspecify.annotations.NullMarked;
