/** Typed expressions, and the rules for their types and values that both backends follow. */
@NullMarked
package dev.reactorgpu.ops.internal.expr;

import org.jspecify.annotations.NullMarked;
