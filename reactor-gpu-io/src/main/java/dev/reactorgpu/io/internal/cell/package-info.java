/** Turns the text of a cell, in any text format, into a typed value, and finds the type that holds some cells. */
@NullMarked
package dev.reactorgpu.io.internal.cell;

import org.jspecify.annotations.NullMarked;
