/** An Iceberg catalog from properties. */
@NullMarked
package dev.reactorgpu.spring.iceberg;

import org.jspecify.annotations.NullMarked;
