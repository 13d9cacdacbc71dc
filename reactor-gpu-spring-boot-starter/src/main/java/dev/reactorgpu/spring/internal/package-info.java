/** The binding of the properties. The properties are API, and their classes are not. */
@NullMarked
package dev.reactorgpu.spring.internal;

import org.jspecify.annotations.NullMarked;
