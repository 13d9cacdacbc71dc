package dev.reactorgpu.cli;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.TableOperator;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import java.io.Console;
import java.io.PrintWriter;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import picocli.CommandLine;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;

/** Runs a write to its end, with a progress bar on a terminal and a summary. Ctrl-C cancels it cleanly. */
final class Job {
    private static final int BAR_WIDTH = 30;
    private static final java.time.Duration REFRESH = java.time.Duration.ofMillis(200);
    private static final java.time.Duration CLEANUP_PATIENCE = java.time.Duration.ofSeconds(30);

    private Job() {}

    static WriteResult run(
            CommandLine command, GpuContext gpu, ParquetSource source, TableOperator transform, ParquetSink sink) {
        long start = System.nanoTime();
        long readBefore = gpu.stats().bytesRead();
        AtomicBoolean interrupted = new AtomicBoolean();
        CountDownLatch ended = new CountDownLatch(1);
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
        Disposable progress = isTerminal() ? showProgress(command.getErr(), gpu, source) : () -> {};
        WriteResult result;
        try {
            result = requireNonNull(source.read(gpu)
                    .transform(transform)
                    .as(sink::write)
                    .onErrorMap(
                            error -> interrupted.get() && error.getClass() == GpuException.class,
                            error -> new GpuException("Interrupted.", error))
                    .block());
        } finally {
            progress.dispose();
            ended.countDown();
        }

        double seconds = (System.nanoTime() - start) / 1e9;
        GpuStats stats = gpu.stats();
        command.getOut()
                .printf(
                        Locale.ROOT,
                        "Wrote %,d rows to %,d files (%s) in %.2f s on the %s backend: %.2f GB/s, peak memory %s of %s.%n",
                        result.rowCount(),
                        result.files().size(),
                        ByteSize.format(result.byteSize()),
                        seconds,
                        ContextOptions.nameOf(gpu),
                        (stats.bytesRead() - readBefore) / seconds / 1e9,
                        ByteSize.format(stats.peakDeviceBytes()),
                        ByteSize.format(stats.deviceBudget()));
        if (stats.hostDecodedRowGroups() > 0) {
            command.getOut()
                    .printf(
                            Locale.ROOT,
                            "%,d row groups were decoded on the host. Columns by decoder: %s%n",
                            stats.hostDecodedRowGroups(),
                            stats.decodedColumns());
        }
        return result;
    }

    /** From Java 22 on there can be a console without a terminal. */
    @SuppressWarnings("SystemConsoleNull")
    private static boolean isTerminal() {
        Console console = System.console();
        try {
            return console != null
                    && (Boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException beforeJava22) {
            return true;
        }
    }

    private static Disposable showProgress(PrintWriter err, GpuContext gpu, ParquetSource source) {
        long before = gpu.stats().bytesRead();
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
        Disposable ticks = source.byteSize()
                .onErrorComplete()
                .flatMapMany(total -> Flux.interval(java.time.Duration.ZERO, REFRESH)
                        .map(tick -> bar(
                                gpu.stats().bytesRead() - before,
                                total,
                                gpu.stats().rowsRead())))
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
