/** What operators run with: the tables between them, their steps and their measurements. */
@NullMarked
package dev.reactorgpu.ops.internal.exec;

import org.jspecify.annotations.NullMarked;
