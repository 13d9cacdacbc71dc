/** The conversion of CSV and JSON lines to Parquet, against DuckDB. */
@NullMarked
package dev.reactorgpu.jmh.convert;

import org.jspecify.annotations.NullMarked;
