/** Contexts, tables and the operators that every pipeline uses. */
@NullMarked
package dev.reactorgpu;

import org.jspecify.annotations.NullMarked;
