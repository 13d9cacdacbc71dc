package dev.reactorgpu.examples.sales;

import java.nio.file.Path;
import java.time.Duration;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The {@code sales.*} properties.
 *
 * @param products a CSV file that gives each product its category
 * @param root gets the datasets {@code events} and {@code totals}
 */
@ConfigurationProperties("sales")
record SalesSettings(
        @DefaultValue("127.0.0.1:9092") String brokers,
        @DefaultValue("sales") String topic,
        @DefaultValue("examples/data/products.csv") String products,
        @DefaultValue("examples/target/sales") String root,
        @DefaultValue("5s") Duration commitEvery) {
    Path events() {
        return Path.of(root, "events");
    }

    Path totals() {
        return Path.of(root, "totals");
    }
}
