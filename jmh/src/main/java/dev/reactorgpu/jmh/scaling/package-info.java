/** How time, descriptors and heap grow with the number of files and keys. */
@NullMarked
package dev.reactorgpu.jmh.scaling;

import org.jspecify.annotations.NullMarked;
