package dev.reactorgpu.jmh.spark;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.jmh.tpch.TpchCommand;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.FrameCache;
import dev.reactorgpu.ops.Profile;
import dev.reactorgpu.spark.GpuCluster;
import dev.reactorgpu.spark.StageProfile;
import java.io.IOException;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.spark.api.java.JavaSparkContext;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;
import reactor.core.publisher.Flux;

/** The queries derived from TPC-H, on a cluster. The data must lie where all its machines see it. */
final class SparkTpchCommand extends TpchCommand {
    private static final double LARGE_SCALE = 1000;

    @Mixin
    SparkOptions options = new SparkOptions();

    @Option(names = "--one-process", description = "First runs the queries without Spark.")
    boolean alone;

    @Spec
    @Nullable
    CommandSpec own;

    /** The stages of each query's latest run. */
    private final Map<Integer, List<StageProfile>> runs = new ConcurrentHashMap<>();

    private @Nullable GpuCluster cluster;

    public static void main(String[] arguments) {
        System.exit(commandLine(new SparkTpchCommand()).execute(arguments));
    }

    @Override
    public Integer call() throws SQLException, IOException {
        CommandSpec spec = requireNonNull(own);
        PrintWriter out = spec.commandLine().getOut();
        int status = 0;
        if (alone) {
            out.println("In one process:");
            status = super.call();
            spec.findOption("--reuse-duckdb").setValue(true);
            out.println("On " + options.master + ":");
        }
        try (JavaSparkContext spark = options.start(
                spec.findOption("--backend").getValue(),
                spec.findOption("--memory").getValue())) {
            cluster = GpuCluster.of(spark.sc());
            status |= super.call();
            if (spec.findOption("--profile").<Boolean>getValue()) {
                new TreeMap<>(runs)
                        .forEach((query, stages) ->
                                stages.forEach(stage -> out.println("Query " + query + ": " + stage)));
            }
            StageTotals totals =
                    new StageTotals(runs.values().stream().flatMap(List::stream).toList());
            out.println("The bytes read and spilled, and the device's peak, are the driver's alone.");
            out.println("Spark: " + totals);
            out.println("Estimated: " + totals.estimates(1) + "; at scale 1,000, "
                    + totals.estimates(LARGE_SCALE / scale()));
            return status;
        }
    }

    @Override
    protected FrameCache cache(Frame table, GpuContext gpu, String name) {
        return cluster == null ? super.cache(table, gpu, name) : cluster.cache(table, name);
    }

    @Override
    protected Flux<GpuTable> toFlux(int query, Frame frame, GpuContext gpu, Consumer<Profile> profile) {
        return cluster == null
                ? super.toFlux(query, frame, gpu, profile)
                : cluster.profiled(stages -> runs.put(query, stages)).toFlux(frame, gpu);
    }
}
