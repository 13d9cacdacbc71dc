package dev.reactorgpu.jmh.embeddings;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.GpuContext;
import dev.reactorgpu.GpuStats;
import dev.reactorgpu.cli.SampledFit;
import dev.reactorgpu.io.ParquetSink;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.io.WriteResult;
import dev.reactorgpu.jmh.job.Folders;
import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.vector.Deduplication;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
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
            Frame rows = Frame.scan(ParquetSource.of(folder));
            Stopwatch.Timed<WriteResult> timed = stopwatch.time(
                    clear,
                    SampledFit.of(Mixture.VECTOR, mixture.topics())
                            .fit(rows, gpu)
                            .flatMap(fit -> Deduplication.of(Mixture.VECTOR, Mixture.ID, fit.centroids())
                                    .survivors(rows, Mixture.EPS)
                                    .toFlux(gpu)
                                    .as(ParquetSink.to(output)::write)));
            GpuStats stats = gpu.stats();
            return new Outcome(
                    timed.seconds(),
                    Optional.of(new Baseline("file copy", copy.seconds())),
                    List.of(
                            checkDuplicates(mixture.rows() - timed.answer().rowCount(), mixture),
                            checkSurvivors(),
                            Case.check(
                                    stats.peakDeviceBytes() <= stats.deviceBudget(),
                                    "the peak is %.0f%% of the budget",
                                    100.0 * stats.peakDeviceBytes() / stats.deviceBudget())));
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

    /** Each original must be there, itself or as its copy. */
    private String checkSurvivors() {
        Object[] rows =
                (Object[]) requireNonNull(Sql.run("SELECT list(substr(id, 5)::BIGINT) FROM " + Sql.files(output))
                        .get(0)
                        .get(0));
        BitSet kept = new BitSet();
        for (Object row : rows) {
            kept.set((int) mixture.original((Long) row));
        }
        long lost = IntStream.range(0, mixture.rows())
                .filter(row -> !kept.get((int) mixture.original(row)))
                .count();
        return Case.check(lost == 0, "%,d rows lost without a duplicate", lost);
    }
}
