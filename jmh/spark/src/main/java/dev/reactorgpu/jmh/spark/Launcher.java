package dev.reactorgpu.jmh.spark;

import dev.reactorgpu.jmh.job.Folders;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.launcher.JavaModuleOptions;

/** Starts a command in a process that has what a Spark driver and a {@code local-cluster} master need. */
public final class Launcher {
    static final String LOOPBACK = "127.0.0.1";

    private Launcher() {}

    /** Takes {@code tpch}, {@code cluster-job} or {@code cluster-dedup}, and then that command's options. */
    public static void main(String[] arguments) throws IOException, InterruptedException {
        Class<?> main = switch (arguments.length > 0 ? arguments[0] : "") {
            case "tpch" -> SparkTpchCommand.class;
            case "cluster-dedup" -> SparkDedupCommand.class;
            default -> SparkJobCommand.class;
        };
        System.exit(run(main, Stream.of(arguments).skip(1).toList(), ProcessBuilder::inheritIO));
    }

    /** Returns the exit status. */
    static int run(Class<?> main, List<String> arguments, Consumer<ProcessBuilder> redirect)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
        command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
        command.addAll(List.of("-cp", classPath(), main.getName()));
        command.addAll(arguments);
        Path home = Files.createTempDirectory("reactor-gpu-spark");
        try {
            // A worker wants this folder, but the executors get their jars from the class path.
            Files.createDirectory(home.resolve("jars"));
            ProcessBuilder builder = new ProcessBuilder(command);
            builder.environment().putIfAbsent("SPARK_HOME", home.toString());
            builder.environment().putIfAbsent("SPARK_SCALA_VERSION", "2.13");
            builder.environment().putIfAbsent("SPARK_LOCAL_IP", LOOPBACK);
            builder.environment().putIfAbsent("JAVA_HOME", System.getProperty("java.home"));
            redirect.accept(builder);
            Process process = builder.start();
            Thread stop = new Thread(process::destroy);
            Runtime.getRuntime().addShutdownHook(stop);
            try {
                return process.waitFor();
            } finally {
                process.destroy();
            }
        } finally {
            Folders.delete(home);
        }
    }

    /** Absolute, because an executor runs in a folder of its own. */
    static String classPath() {
        return Stream.of(System.getProperty("java.class.path").split(java.io.File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(java.io.File.pathSeparator));
    }
}
