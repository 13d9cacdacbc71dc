package dev.reactorgpu.jmh.stream;

import reactor.core.publisher.Flux;

/** Counts events, which come in the order of their times, by centroid in tumbling windows. */
interface Pipeline {
    Flux<WindowCount> count(Flux<Event> events);
}
