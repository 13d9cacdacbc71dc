/** Configures a context from {@code reactor-gpu.*} properties, and bounds the pipelines that share it. */
@NullMarked
package dev.reactorgpu.spring;

import org.jspecify.annotations.NullMarked;
