/** Encodes column chunks on the host. Dense vectors are not copied: their pages point into the table. */
@NullMarked
package dev.reactorgpu.io.internal.encode;

import org.jspecify.annotations.NullMarked;
