package dev.reactorgpu.jmh.embeddings;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.cli.SampledFit;
import dev.reactorgpu.io.ParquetSource;
import dev.reactorgpu.jmh.job.Sql;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.vector.Centroids;
import dev.reactorgpu.ops.vector.Deduplication;
import dev.reactorgpu.ops.vector.KMeans;
import java.io.IOException;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What {@code reactor-gpu dedup --clusters} does to generated vectors, wherever it runs. */
public final class Deduplicating {
    private final Mixture mixture;
    private final Path folder;

    Deduplicating(Mixture mixture, Path folder) {
        this.mixture = mixture;
        this.folder = folder;
    }

    /** Generates the input below the folder, around as many topics as there will be clusters. */
    public static Deduplicating generate(int rows, int width, int clusters, Path parent) throws IOException {
        Mixture mixture = new Mixture(rows, width, clusters);
        return new Deduplicating(mixture, mixture.keptIn(parent));
    }

    public Frame rows() {
        return Frame.scan(ParquetSource.of(folder));
    }

    public KMeans kMeans() {
        return SampledFit.of(Mixture.VECTOR, mixture.topics());
    }

    public Frame survivors(Centroids centroids) {
        return Deduplication.of(Mixture.VECTOR, Mixture.ID, centroids).survivors(rows(), Mixture.EPS);
    }

    /** The numbers of the rows in an output. */
    public BitSet written(Path output) {
        BitSet numbers = new BitSet();
        Object[] rows =
                (Object[]) requireNonNull(Sql.run("SELECT list(substr(id, 5)::BIGINT) FROM " + Sql.files(output))
                        .get(0)
                        .get(0));
        Stream.of(rows).forEach(row -> numbers.set(Math.toIntExact((Long) row)));
        Case.check(
                numbers.cardinality() == rows.length,
                "%,d rows were written twice",
                rows.length - numbers.cardinality());
        return numbers;
    }

    /** Throws unless the planted duplicates are gone, and each original is there, itself or as its copy. Returns what it found. */
    public List<String> check(BitSet written) {
        BitSet kept = new BitSet();
        written.stream().forEach(row -> kept.set((int) mixture.original(row)));
        long lost = IntStream.range(0, mixture.rows())
                .filter(row -> !kept.get((int) mixture.original(row)))
                .count();
        return List.of(
                DedupCase.checkDuplicates(mixture.rows() - written.cardinality(), mixture),
                Case.check(lost == 0, "%,d rows lost without a duplicate", lost));
    }

    @Override
    public String toString() {
        return mixture.toString();
    }
}
