/** Datasets of Parquet, CSV, JSON lines and Arrow files as sources and sinks, on local files and S3. */
@NullMarked
package dev.reactorgpu.io;

import org.jspecify.annotations.NullMarked;
