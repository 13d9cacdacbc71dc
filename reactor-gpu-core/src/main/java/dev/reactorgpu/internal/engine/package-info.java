/** A context's resources, the handles on its tables, and the scope of a pipeline. */
@NullMarked
package dev.reactorgpu.internal.engine;

import org.jspecify.annotations.NullMarked;
