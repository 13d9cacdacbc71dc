/** The one driver that gives every operator its demand, order, admission, retries and cancellation. */
@NullMarked
package dev.reactorgpu.internal.flow;

import org.jspecify.annotations.NullMarked;
