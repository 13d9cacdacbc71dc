/** SQL's functions, operators and types, in terms of the registered functions. */
@NullMarked
package dev.reactorgpu.sql.internal.function;

import org.jspecify.annotations.NullMarked;
