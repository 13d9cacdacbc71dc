/** Meters and observations. Add {@code io.micrometer:micrometer-core} to your project to use them. */
@NullMarked
package dev.reactorgpu.micrometer;

import org.jspecify.annotations.NullMarked;
