/** Meters and health. */
@NullMarked
package dev.reactorgpu.spring.actuate;

import org.jspecify.annotations.NullMarked;
