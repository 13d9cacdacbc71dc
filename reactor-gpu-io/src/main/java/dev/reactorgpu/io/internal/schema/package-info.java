/** How a file's columns relate to the schema that a source emits. */
@NullMarked
package dev.reactorgpu.io.internal.schema;

import org.jspecify.annotations.NullMarked;
