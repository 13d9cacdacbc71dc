/** The {@code reactor-gpu} command. */
@NullMarked
package dev.reactorgpu.cli;

import org.jspecify.annotations.NullMarked;
