/** Relational and vector operators, and lazy plans of them. */
@NullMarked
package dev.reactorgpu.ops;

import org.jspecify.annotations.NullMarked;
