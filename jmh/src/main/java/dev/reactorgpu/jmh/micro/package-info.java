/** Microbenchmarks of the framework's own costs. */
@NullMarked
package dev.reactorgpu.jmh.micro;

import org.jspecify.annotations.NullMarked;
