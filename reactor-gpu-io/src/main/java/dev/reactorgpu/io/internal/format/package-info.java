/** Parquet's footers, schemas and codecs, on parquet-java's Thrift structures. */
@NullMarked
package dev.reactorgpu.io.internal.format;

import org.jspecify.annotations.NullMarked;
