/** Support for testing your own pipelines and functions with JUnit. */
@NullMarked
package dev.reactorgpu.test;

import org.jspecify.annotations.NullMarked;
