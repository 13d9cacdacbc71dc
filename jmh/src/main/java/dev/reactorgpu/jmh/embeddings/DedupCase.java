package dev.reactorgpu.jmh.embeddings;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.internal.observe.PipelineTrace.Outcome;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.ops.internal.expr.Lists;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import reactor.core.publisher.Mono;

/** What {@code reactor-gpu dedup --clusters} does, from Parquet to Parquet, beside a plain copy of the files. */
record DedupCase(Mixture mixture, Path folder, Path output) implements Case {
    @Override
    public Optional<Peer.Task> peerTask() {
        return Optional.empty();
    }

    @Override
    public Outcome measure(GpuContext gpu, Stopwatch stopwatch, Optional<Peer.Result> peer) {
        Runnable clear = () -> Folders.delete(output);
        try {
            Stopwatch.Timed<Path> copy = stopwatch.time(clear, Mono.fromSupplier(() -> {
                Folders.copy(folder, output);
                return output;
            }));
            Deduplicating job = new Deduplicating(mixture, folder);
            Stopwatch.Timed<WriteResult> timed = stopwatch.time(
                    clear,
                    job.kMeans()
                            .fit(job.rows(), gpu)
                            .flatMap(fit ->
                                    job.survivors(fit.centroids()).toFlux(gpu).as(ParquetSink.to(output)::write)));
            GpuStats stats = gpu.stats();
            return new Outcome(
                    timed.seconds(),
                    Optional.of(new Baseline("file copy", copy.seconds())),
                    Lists.concat(
                            job.check(job.written(output)),
                            List.of(Case.check(
                                    stats.peakDeviceBytes() <= stats.deviceBudget(),
                                    "the peak is %.0f%% of the budget",
                                    100.0 * stats.peakDeviceBytes() / stats.deviceBudget()))));
        } finally {
            clear.run();
        }
    }

    /** A few planted pairs lie across the border of two clusters, and are rightly not found. */
    static String checkDuplicates(long found, Mixture mixture) {
        return Case.check(
                found >= 0.95 * mixture.copies() && found <= mixture.copies(),
                "%,d duplicates of %,d planted",
                found,
                mixture.copies());
    }
}
