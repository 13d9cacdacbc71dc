package dev.reactorgpu.examples.spark;

import static dev.reactorgpu.test.TestTables.tables;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.test.GpuExtension;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(GpuExtension.class)
class ClusterEmbeddingsTest {
    record Point(List<Float> embedding) {}

    private static Point point(float x, float y) {
        return new Point(List.of(x, y));
    }

    @Test
    void theLargestPartitionComesFirst(GpuContext gpu, @TempDir Path folder) {
        String input = folder + "/in";
        String centroids = folder + "/centroids";
        ParquetSink.to(input)
                .write(tables(gpu, point(1, 9), point(0, 2), point(5, 1), point(0, 0)))
                .block();
        ParquetSink.to(centroids).write(tables(gpu, point(1, 0), point(0, 1))).block();
        SparkConf conf = new SparkConf()
                .setAppName("test")
                .setMaster("local[2]")
                .set("spark.driver.host", "127.0.0.1")
                .set("spark.ui.enabled", "false");
        try (JavaSparkContext spark = new JavaSparkContext(conf)) {
            assertThat(ClusterEmbeddings.run(spark.sc(), input, centroids, folder + "/out"))
                    .containsExactly(new ClusterEmbeddings.Size(1, 2), new ClusterEmbeddings.Size(0, 1));
        }
    }
}
