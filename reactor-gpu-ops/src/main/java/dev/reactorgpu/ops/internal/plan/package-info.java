/** Plans whose types are checked, and the rules that improve them. */
@NullMarked
package dev.reactorgpu.ops.internal.plan;

import org.jspecify.annotations.NullMarked;
