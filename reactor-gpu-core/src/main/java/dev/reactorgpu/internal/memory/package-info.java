/** The device budget: who may run, and which tables must leave for it. */
@NullMarked
package dev.reactorgpu.internal.memory;

import org.jspecify.annotations.NullMarked;
