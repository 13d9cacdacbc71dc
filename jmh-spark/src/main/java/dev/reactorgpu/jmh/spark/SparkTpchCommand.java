package dev.reactorgpu.jmh.spark;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.jmh.tpch.TpchCommand;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.Profile;
import dev.reactorgpu.spark.GpuCluster;
import dev.reactorgpu.spark.StageProfile;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;
import reactor.core.publisher.Flux;

/** The queries derived from TPC-H, on a cluster. The data must lie where all its machines see it. */
final class SparkTpchCommand extends TpchCommand {
    @Mixin
    SparkOptions options = new SparkOptions();

    @Spec
    @Nullable
    CommandSpec own;

    /** The stages of each query's latest run. A query is known by its stages and their rows. */
    private final Map<List<String>, List<StageProfile>> runs = new ConcurrentHashMap<>();

    private @Nullable GpuCluster cluster;

    public static void main(String[] arguments) {
        System.exit(commandLine(new SparkTpchCommand()).execute(arguments));
    }

    @Override
    public Integer call() throws SQLException, IOException {
        CommandSpec spec = requireNonNull(own);
        PrintWriter err = spec.commandLine().getErr();
        try (JavaSparkContext spark = options.start(
                spec.findOption("--backend").getValue(),
                spec.findOption("--memory").getValue())) {
            cluster = GpuCluster.of(spark.sc()).profiled(stages -> {
                runs.put(
                        stages.stream()
                                .map(stage -> stage.description() + stage.rowCount())
                                .toList(),
                        stages);
                if (spec.findOption("--profile").<Boolean>getValue()) {
                    stages.forEach(err::println);
                }
            });
            int status = super.call();
            err.println("The bytes read and spilled, and the device's peak, are the driver's alone.");
            err.println("Spark: "
                    + new StageTotals(
                            runs.values().stream().flatMap(List::stream).toList()));
            return status;
        }
    }

    @Override
    protected Flux<GpuTable> toFlux(Frame frame, GpuContext gpu, Consumer<Profile> profile) {
        return requireNonNull(cluster).toFlux(frame, gpu);
    }
}
