/** From the text of a query to Calcite's syntax tree. */
@NullMarked
package dev.reactorgpu.sql.internal.parser;

import org.jspecify.annotations.NullMarked;
