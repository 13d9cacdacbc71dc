package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

/** A command that runs in a context of its own. */
abstract class BaseCommand implements Callable<Integer> {
    @Mixin
    ContextOptions context = new ContextOptions();

    @Spec
    @Nullable
    CommandSpec spec;

    @ParentCommand
    @Nullable
    Main main;

    private final List<Closeable> opened = new ArrayList<>();

    abstract void run(GpuContext gpu, CommandLine command) throws IOException;

    /** Checks the options with {@link #require}, before a context is opened. */
    void checkOptions() {}

    final void closeAtEnd(Closeable resource) {
        opened.add(resource);
    }

    final void require(boolean holds, String rule) {
        if (!holds) {
            throw new CommandLine.ParameterException(requireNonNull(spec).commandLine(), rule);
        }
    }

    @Override
    public final Integer call() throws IOException {
        checkOptions();
        GpuContext gpu = context.open();
        try {
            run(gpu, requireNonNull(spec).commandLine());
        } finally {
            requireNonNull(main).release(gpu);
            for (Closeable resource : opened) {
                resource.close();
            }
        }
        return CommandLine.ExitCode.OK;
    }
}
