/** Tables as a stream of bytes: the encoders of all formats, and what the decoders of bodies share. */
@NullMarked
package dev.reactorgpu.io.internal.stream;

import org.jspecify.annotations.NullMarked;
