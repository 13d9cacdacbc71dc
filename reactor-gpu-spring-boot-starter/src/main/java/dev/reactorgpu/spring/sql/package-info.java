/** An {@code SqlContext} for applications that have the SQL module. */
@NullMarked
package dev.reactorgpu.spring.sql;

import org.jspecify.annotations.NullMarked;
