/** SQL queries over frames. */
@NullMarked
package dev.reactorgpu.sql;

import org.jspecify.annotations.NullMarked;
