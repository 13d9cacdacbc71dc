package dev.reactorgpu.jmh.suite;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.cli.ContextOptions;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** A benchmark that runs in one context, and whose integer options must be positive. */
public abstract class ContextCommand implements Callable<Integer> {
    @Option(names = "--help", usageHelp = true, description = "Shows this help.")
    boolean help;

    @Mixin
    private ContextOptions context = new ContextOptions();

    @Spec
    private @Nullable CommandSpec spec;

    public final CommandLine commandLine() {
        return new CommandLine(this).setCaseInsensitiveEnumValuesAllowed(true);
    }

    /** Ends the JVM with the command's status. */
    protected final void runAndExit(String[] arguments) {
        System.getProperties().putIfAbsent("org.slf4j.simpleLogger.defaultLogLevel", "warn");
        System.exit(commandLine().execute(arguments));
    }

    /** The command line that is being run, once its integer options have been checked. */
    protected final CommandLine checkedCommandLine() {
        CommandLine command = requireNonNull(spec).commandLine();
        OptionChecks.requirePositiveIntegers(command);
        return command;
    }

    protected final GpuContext openContext() {
        return context.open();
    }
}
