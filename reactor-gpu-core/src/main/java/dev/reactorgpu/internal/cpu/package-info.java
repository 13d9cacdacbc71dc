/** The backend that keeps "device" tables in host memory, under the same budget. */
@NullMarked
package dev.reactorgpu.internal.cpu;

import org.jspecify.annotations.NullMarked;
