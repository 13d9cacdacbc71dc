/** Tables in host memory, laid out as they are on the device, and their exchange with Arrow vectors. */
@NullMarked
package dev.reactorgpu.internal.host;

import org.jspecify.annotations.NullMarked;
