package dev.reactorgpu.jmh.spark;

import dev.reactorgpu.BackendKind;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say where a benchmark runs. */
final class SparkOptions {
    private static final Pattern LOCAL_CLUSTER =
            Pattern.compile("local-cluster\\[\\s*(\\d+)\\s*,\\s*(\\d+)\\s*,\\s*(\\d+)\\s*]");

    @Option(
            names = "--spark",
            required = true,
            paramLabel = "MASTER",
            description = "Such as local-cluster[2,1,1024]: executors, and cores and MiB of heap for each.")
    String master = "";

    @Option(names = "--conf", paramLabel = "KEY=VALUE", description = "A Spark property.")
    Map<String, String> properties = new HashMap<>();

    /** Starts the application. The memory is each executor's device budget. */
    JavaSparkContext start(BackendKind backend, @Nullable Long memory) {
        SparkConf conf = new SparkConf()
                .setAppName("reactor-gpu benchmark")
                .setMaster(master)
                .set("spark.ui.enabled", "false")
                .set("spark.ui.showConsoleProgress", "false")
                .set("spark.reactor-gpu.backend", backend.name());
        if (memory != null) {
            conf.set("spark.reactor-gpu.device-memory", memory.toString());
        }
        Matcher local = LOCAL_CLUSTER.matcher(master);

        if (master.startsWith("local")) {
            conf.set("spark.driver.host", Launcher.LOOPBACK);
        }
        if (local.matches()) {
            conf.set("spark.executor.extraClassPath", Launcher.classPath())
                    .set("spark.executor.instances", local.group(1))
                    .set("spark.executor.cores", local.group(2))
                    .set("spark.executor.memory", local.group(3) + "m")
                    .set("spark.master.rest.enabled", "false")
                    // That is the default everywhere but in a local cluster.
                    .set("spark.shuffle.readHostLocalDisk", "true")
                    .set(
                            "spark.cores.max",
                            Integer.toString(Integer.parseInt(local.group(1)) * Integer.parseInt(local.group(2))))
                    .set("spark.scheduler.minRegisteredResourcesRatio", "1")
                    .set("spark.scheduler.maxRegisteredResourcesWaitingTime", "120s");
        }
        properties.forEach(conf::set);
        return local.matches() ? new LocalClusterContext(conf) : new JavaSparkContext(conf);
    }
}
