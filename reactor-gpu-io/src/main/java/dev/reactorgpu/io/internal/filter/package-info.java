/** A source's filter, on rows and on what statistics and folder names say about them. */
@NullMarked
package dev.reactorgpu.io.internal.filter;

import org.jspecify.annotations.NullMarked;
