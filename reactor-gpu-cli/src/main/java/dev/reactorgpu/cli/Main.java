package dev.reactorgpu.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.error.GpuException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.function.Consumer;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;
import reactor.core.Exceptions;

/** Parses the command line, and turns any failure into a short message. */
@Command(
        name = "reactor-gpu",
        versionProvider = Main.Version.class,
        description = "Runs dataflow jobs over Parquet, CSV, JSON lines, Arrow and Iceberg on a GPU.",
        subcommands = {
            CopyCommand.class,
            SqlCommand.class,
            CompactCommand.class,
            KMeansCommand.class,
            ClusterCommand.class,
            DedupCommand.class,
            SearchCommand.class,
            ShowCommand.class,
            DemoCommand.class,
            DoctorCommand.class
        })
public final class Main {
    private static final String LOG_LEVEL = "org.slf4j.simpleLogger.defaultLogLevel";

    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(names = "--version", versionHelp = true, description = "Show the version.")
    boolean version;

    @Option(names = "--stacktrace", scope = ScopeType.INHERIT, description = "Show the stack trace of an error.")
    boolean stackTrace;

    private final Consumer<GpuContext> closer;

    /** The build writes it into a resource. */
    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() throws IOException {
            try (InputStream text = requireNonNull(Main.class.getResourceAsStream("version.txt"))) {
                return new String[] {"reactor-gpu " + new String(text.readAllBytes(), UTF_8).strip()};
            }
        }
    }

    private Main(Consumer<GpuContext> closer) {
        this.closer = closer;
    }

    public static void main(String[] arguments) {
        System.getProperties().putIfAbsent(LOG_LEVEL, "warn");
        // Iceberg warns of each commit that it tries again, with a stack trace.
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.log.org.apache.iceberg", "error");
        System.exit(run(
                Main::closeAtExit,
                new PrintWriter(new OutputStreamWriter(System.out, UTF_8), true),
                new PrintWriter(new OutputStreamWriter(System.err, UTF_8), true),
                arguments));
    }

    /** A context that closes during the exit leaves its memory to the operating system, which frees it faster. */
    private static void closeAtExit(GpuContext gpu) {
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(gpu::close));
        } catch (IllegalStateException alreadyExiting) {
            gpu.close();
        }
    }

    /** Takes ownership of the context of a command that has ended. */
    void release(GpuContext gpu) {
        closer.accept(gpu);
    }

    /** Returns 0, 1 for a failure, or 2 for a wrong command line. */
    static int run(PrintWriter out, PrintWriter err, String... arguments) {
        return run(GpuContext::close, out, err, arguments);
    }

    private static int run(Consumer<GpuContext> closer, PrintWriter out, PrintWriter err, String... arguments) {
        Main main = new Main(closer);
        return new CommandLine(main)
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setParameterExceptionHandler((failure, given) -> {
                    err.println("reactor-gpu: " + failure.getMessage());
                    err.println(
                            "See '" + failure.getCommandLine().getCommandSpec().qualifiedName() + " --help'.");
                    return CommandLine.ExitCode.USAGE;
                })
                .setExecutionExceptionHandler((failure, command, parsed) -> main.report(failure, err))
                .execute(arguments);
    }

    int report(Exception failure, PrintWriter err) {
        Throwable cause = Exceptions.unwrap(failure);
        boolean expected = cause instanceof GpuException || cause instanceof IllegalArgumentException;
        err.println("reactor-gpu: " + (expected ? cause.getMessage() : cause + " (--stacktrace shows more)"));
        if (stackTrace) {
            cause.printStackTrace(err);
        }
        return CommandLine.ExitCode.SOFTWARE;
    }
}
