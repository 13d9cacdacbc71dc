package dev.reactorgpu;

import java.io.Serializable;
import java.util.function.Function;
import reactor.core.publisher.Flux;

/**
 * An operator for {@link Flux#transform}. It owns the tables that it gets, and its subscriber owns those that it emits.
 *
 * <p>It is {@code Serializable} so that a lambda can be sent to a cluster as it is. On one machine it never is serialized, and
 * its serial form is only for processes with the same jars.
 */
@FunctionalInterface
public interface TableOperator extends Function<Flux<GpuTable>, Flux<GpuTable>>, Serializable {}
