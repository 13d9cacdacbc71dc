/** From a syntax tree to a logical plan without correlation. */
@NullMarked
package dev.reactorgpu.sql.internal.analyzer;

import org.jspecify.annotations.NullMarked;
