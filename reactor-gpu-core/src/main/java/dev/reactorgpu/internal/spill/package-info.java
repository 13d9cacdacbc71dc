/** The host and disk tiers, where tables and bytes wait when the device has no room for them. */
@NullMarked
package dev.reactorgpu.internal.spill;

import org.jspecify.annotations.NullMarked;
