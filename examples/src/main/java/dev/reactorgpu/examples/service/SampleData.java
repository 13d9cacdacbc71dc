package dev.reactorgpu.examples.service;

import dev.reactorgpu.GpuContext;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Gives an empty root something to try: {@code documents} with embeddings, and their topics as {@code centroids}. */
final class SampleData {
    static final int DOCUMENTS = 30_000;
    static final int TOPICS = 8;

    private static final int WIDTH = 32;
    private static final List<String> LANGUAGES = List.of("de", "en", "fr");

    record Document(long id, String language, int words, List<Float> embedding) {}

    record Centroid(List<Float> vector) {}

    private SampleData() {}

    static Mono<Void> write(GpuContext gpu, Datasets datasets) {
        Random random = new Random(1);
        List<Centroid> centroids = IntStream.range(0, TOPICS)
                .mapToObj(topic -> new Centroid(about(topic, random)))
                .toList();
        List<Document> documents = IntStream.range(0, DOCUMENTS)
                .mapToObj(id -> new Document(
                        id, LANGUAGES.get(id % LANGUAGES.size()), 100 + id % 1000, about(id % TOPICS, random)))
                .toList();
        return datasets.sink("centroids")
                .flatMap(sink -> sink.write(Flux.just(gpu.fromRecords(Centroid.class, centroids))))
                .then(datasets.sink("documents"))
                .flatMap(sink ->
                        sink.partitionBy("language").write(Flux.just(gpu.fromRecords(Document.class, documents))))
                .then();
    }

    /** A vector near the topic's own axis. */
    private static List<Float> about(int topic, Random random) {
        return IntStream.range(0, WIDTH)
                .mapToObj(axis -> (axis == topic ? 1 : 0) + random.nextFloat() / 10)
                .toList();
    }
}
