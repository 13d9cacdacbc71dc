/** Sources and sinks for Apache Iceberg tables. */
@NullMarked
package dev.reactorgpu.iceberg;

import org.jspecify.annotations.NullMarked;
