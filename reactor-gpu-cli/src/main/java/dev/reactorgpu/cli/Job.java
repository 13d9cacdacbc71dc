package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.KMeans;
import java.io.Console;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import picocli.CommandLine;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Runs a command's steps, with a progress bar on a terminal and a summary. Ctrl-C cancels them cleanly. */
final class Job implements AutoCloseable {
    private static final int BAR_WIDTH = 30;
    private static final java.time.Duration REFRESH = java.time.Duration.ofMillis(200);
    private static final java.time.Duration CLEANUP_PATIENCE = java.time.Duration.ofSeconds(30);

    private final CommandLine command;
    private final GpuContext gpu;
    private final long start = System.nanoTime();
    private final long readBefore;
    private final AtomicBoolean interrupted = new AtomicBoolean();
    private final CountDownLatch ended = new CountDownLatch(1);

    Job(CommandLine command, GpuContext gpu) {
        this.command = command;
        this.gpu = gpu;
        readBefore = gpu.stats().bytesRead();
        Thread hook = new Thread(() -> {
            interrupted.set(true);
            // Unlike a cancel, this ends in a signal once the staged files are gone. It also works after the input has
            // ended.
            gpu.close();
            try {
                if (!ended.await(CLEANUP_PATIENCE.toSeconds(), TimeUnit.SECONDS)) {
                    command.getErr().println("reactor-gpu: staged files remain until the next write.");
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        });
        Runtime.getRuntime().addShutdownHook(hook);
    }

    /** A job that is one write. */
    static WriteResult run(CommandLine command, GpuContext gpu, Input source, TableOperator transform, Output sink) {
        try (Job job = new Job(command, gpu)) {
            WriteResult result = job.await(
                    source, bar -> bar, source.read(gpu).transform(transform).as(sink::write));
            job.summarize(result);
            return result;
        }
    }

    /** Runs a step that reads the source. {@code line} makes the line of progress from the bar of what has been read. */
    <T> T await(Input source, UnaryOperator<String> line, Mono<T> step) {
        return await(source, 1, line, step);
    }

    /** The same for a step that reads the source several times. */
    <T> T await(Input source, int passes, UnaryOperator<String> line, Mono<T> step) {
        Disposable progress =
                isTerminal() ? showProgress(source.byteSize().map(bytes -> passes * bytes), line) : () -> {};
        try {
            return await(step);
        } finally {
            progress.dispose();
        }
    }

    /** Runs a step whose progress is not known. */
    <T> T await(Mono<T> step) {
        return requireNonNull(step.onErrorMap(
                        error -> interrupted.get() && error.getClass() == GpuException.class,
                        error -> new GpuException("Interrupted.", error))
                .block());
    }

    /** Shows the rounds once they have begun, and prints how the fit ended. */
    Centroids fit(KMeans kMeans, Input source) {
        AtomicReference<String> rounds = new AtomicReference<>();
        KMeans.Result fit = await(
                source,
                bar -> "Fitting " + requireNonNullElse(rounds.get(), bar),
                kMeans.onRound(round -> rounds.set(
                                String.format(Locale.ROOT, "round %d, inertia %,.2f", round.number(), round.inertia())))
                        .fit(source.frame(), gpu));
        print(
                "Fitted %,d centroids of width %,d to %,d rows in %,d rounds: inertia %,.2f.",
                fit.centroids().count(),
                fit.centroids().width(),
                fit.rowCount(),
                fit.inertia().size(),
                fit.inertia().get(fit.inertia().size() - 1));
        return fit.centroids();
    }

    void print(String format, Object... values) {
        command.getOut().println(String.format(Locale.ROOT, format, values));
    }

    /** Prints what was written, and the time and speed of all steps so far. */
    void summarize(WriteResult result) {
        double seconds = (System.nanoTime() - start) / 1e9;
        GpuStats stats = gpu.stats();
        print(
                "Wrote %,d rows to %,d files (%s) in %.2f s on the %s backend: %.2f GB/s, peak memory %s of %s.",
                result.rowCount(),
                result.files().size(),
                ByteSize.format(result.byteSize()),
                seconds,
                ContextOptions.nameOf(gpu),
                (stats.bytesRead() - readBefore) / seconds / 1e9,
                ByteSize.format(stats.peakDeviceBytes()),
                ByteSize.format(stats.deviceBudget()));
        if (stats.hostDecodedRowGroups() > 0) {
            print(
                    "%,d row groups were decoded on the host. Columns by decoder: %s",
                    stats.hostDecodedRowGroups(), stats.decodedColumns());
        }
    }

    @Override
    public void close() {
        ended.countDown();
    }

    /** From Java 22 on there can be a console without a terminal. */
    @SuppressWarnings("SystemConsoleNull")
    static boolean isTerminal() {
        Console console = System.console();
        try {
            return console != null
                    && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException beforeJava22) {
            return true;
        }
    }

    private Disposable showProgress(Mono<Long> bytesToRead, UnaryOperator<String> decoration) {
        PrintWriter err = command.getErr();
        GpuStats before = gpu.stats();
        AtomicBoolean shown = new AtomicBoolean(true);
        Consumer<String> draw = line -> {
            synchronized (shown) {
                if (shown.get()) {
                    err.print("\r" + line + "\u001B[K");
                    err.flush();
                }
                shown.compareAndSet(true, !line.isEmpty());
            }
        };
        Disposable ticks = bytesToRead
                .onErrorComplete()
                .flatMapMany(total -> Flux.interval(java.time.Duration.ZERO, REFRESH)
                        .map(tick -> bar(
                                gpu.stats().bytesRead() - before.bytesRead(),
                                total,
                                gpu.stats().rowsRead() - before.rowsRead())))
                .map(decoration)
                .subscribe(draw);
        return () -> {
            ticks.dispose();
            draw.accept("");
        };
    }

    static String bar(long read, long total, long rows) {
        double share = Math.min(1, (double) read / Math.max(1, total));
        int filled = (int) (share * BAR_WIDTH);
        return String.format(
                Locale.ROOT,
                "[%s%s] %3.0f%%  %s, %,d rows",
                "#".repeat(filled),
                "-".repeat(BAR_WIDTH - filled),
                100 * share,
                ByteSize.format(read),
                rows);
    }
}
