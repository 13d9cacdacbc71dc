/** The relational operators, as functions of fluxes of pieces. No piece between them is empty. */
@NullMarked
package dev.reactorgpu.ops.internal.operator;

import org.jspecify.annotations.NullMarked;
