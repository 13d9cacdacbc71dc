package dev.reactorgpu.examples.sales;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.StreamPosition;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Component;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads the topic. It needs no consumer group, because the datasets keep the offsets. */
@Component
final class SalesTopic {
    private static final Logger LOG = LoggerFactory.getLogger(SalesTopic.class);

    /** Unlike the scheduler that it wraps, it does not interrupt a consumer on a cancel. */
    private static final Scheduler POLLING = Schedulers.fromExecutor(Schedulers.boundedElastic()::schedule);

    private final Map<String, Object> config;
    private final List<TopicPartition> partitions;

    SalesTopic(SalesSettings settings) {
        config = Map.of(
                "bootstrap.servers",
                settings.brokers(),
                "isolation.level",
                "read_committed",
                "allow.auto.create.topics",
                false,
                // Fails if the broker has deleted messages that were not landed yet.
                "auto.offset.reset",
                "none");
        try (Consumer<String, String> consumer = connect()) {
            partitions = consumer.partitionsFor(settings.topic()).stream()
                    .map(info -> new TopicPartition(info.topic(), info.partition()))
                    .toList();
        }
        if (partitions.isEmpty()) {
            throw new IllegalStateException(settings.brokers() + " has no topic \"" + settings.topic() + "\".");
        }
    }

    int partitionCount() {
        return partitions.size();
    }

    /** The sales after a position, from a consumer of each subscriber's own. */
    Flux<Sale> after(StreamPosition position) {
        return Flux.<ConsumerRecords<String, String>, Consumer<String, String>>generate(
                        () -> seek(connect(), position),
                        (consumer, polls) -> {
                            polls.next(consumer.poll(Duration.ofMillis(100)));
                            return consumer;
                        },
                        Consumer::close)
                .subscribeOn(POLLING)
                .cancelOn(POLLING)
                .concatMapIterable(messages -> messages, 2)
                .mapNotNull(SalesTopic::parse)
                .transform(GpuFlux.endless());
    }

    private Consumer<String, String> connect() {
        return new KafkaConsumer<>(config, new StringDeserializer(), new StringDeserializer());
    }

    private Consumer<String, String> seek(Consumer<String, String> consumer, StreamPosition position) {
        consumer.assign(partitions);
        for (TopicPartition partition : partitions) {
            position.offset(partition.partition())
                    .ifPresentOrElse(
                            last -> consumer.seek(partition, last + 1),
                            () -> consumer.seekToBeginning(List.of(partition)));
        }
        return consumer;
    }

    private static @Nullable Sale parse(ConsumerRecord<String, String> message) {
        try {
            JsonNode json = JsonMapper.shared().readTree(message.value());
            return new Sale(
                    message.partition(),
                    message.offset(),
                    json.required("id").longValue(),
                    Instant.parse(json.required("at").stringValue()),
                    json.required("product").longValue(),
                    json.required("cents").longValue());
        } catch (RuntimeException e) {
            LOG.warn(
                    "Skipping offset {} of partition {}, which is no sale: {}",
                    message.offset(),
                    message.partition(),
                    e.getMessage());
            return null;
        }
    }
}
