/** Staging, the commit and its journal, and the consistent view that readers get. */
@NullMarked
package dev.reactorgpu.io.internal.commit;

import org.jspecify.annotations.NullMarked;
