/** Reads and writes {@code Flux<GpuTable>} bodies in WebFlux and {@code WebClient}. */
@NullMarked
package dev.reactorgpu.spring.web;

import org.jspecify.annotations.NullMarked;
