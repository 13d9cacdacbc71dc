/** Many small queries on one cached table. */
@NullMarked
package dev.reactorgpu.jmh.serving;

import org.jspecify.annotations.NullMarked;
