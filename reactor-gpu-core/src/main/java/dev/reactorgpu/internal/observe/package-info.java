/** What pipelines and their tasks report about themselves. It knows no monitoring library. */
@NullMarked
package dev.reactorgpu.internal.observe;

import org.jspecify.annotations.NullMarked;
