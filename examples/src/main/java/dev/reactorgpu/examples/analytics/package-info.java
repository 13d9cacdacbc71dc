/** Everyday questions about a click log. */
@NullMarked
package dev.reactorgpu.examples.analytics;

import org.jspecify.annotations.NullMarked;
