/** What the starter's packages share. The properties are API, and the classes that bind them are not. */
@NullMarked
package dev.reactorgpu.spring.internal;

import org.jspecify.annotations.NullMarked;
