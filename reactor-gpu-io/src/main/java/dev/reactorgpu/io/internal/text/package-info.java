/** Files of text: decompressing them, and cutting them into pieces of whole records. */
@NullMarked
package dev.reactorgpu.io.internal.text;

import org.jspecify.annotations.NullMarked;
