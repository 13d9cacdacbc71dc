package dev.reactorgpu.spark.internal.driver;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.spark.SparkConf;
import org.junit.jupiter.params.ParameterizedTest;

class ClusterSettingsTest {
    @ParameterizedTest
    @org.junit.jupiter.params.provider.CsvSource({
        "backend, tpu",
        "device-memory, 0",
        "device-memory, lots",
        "streams, -1",
        "task-size, 0",
        "memory, 4g"
    })
    void aWrongPropertyIsNamed(String name, String value) {
        SparkConf conf = new SparkConf(false).set("spark.reactor-gpu." + name, value);
        assertThatThrownBy(() -> ClusterSettings.of(conf, "app"))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("spark.reactor-gpu." + name);
    }
}
