/** The exceptions that pipelines signal. */
@NullMarked
package dev.reactorgpu.error;

import org.jspecify.annotations.NullMarked;
