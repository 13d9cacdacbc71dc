/** Meters, observations, health and the endpoint. */
@NullMarked
package dev.reactorgpu.spring.actuate;

import org.jspecify.annotations.NullMarked;
