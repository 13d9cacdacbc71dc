package dev.reactorgpu.ops.internal.vector;

import dev.reactorgpu.error.DeviceMemoryException;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.HostMatrix;
import dev.reactorgpu.ops.internal.kernel.Matrix;
import dev.reactorgpu.ops.internal.kernel.VectorColumn;
import dev.reactorgpu.ops.internal.kernel.VectorKernels;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.Columns;
import dev.reactorgpu.ops.internal.operator.KernelContext;
import dev.reactorgpu.ops.internal.operator.MemoryEstimate;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Field;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Lloyd's algorithm. The input is read once, and its unit vectors are kept in tables that can spill. For one subscription. */
public final class KMeansFit {
    /** The start sees so many rows for each cluster, and at least {@link #LEAST_START_ROWS}, if the budget allows. */
    private static final int START_ROWS_FOR_CLUSTER = 32;

    private static final int LEAST_START_ROWS = 16_384;

    private final OperatorContext context;
    private final Settings settings;
    private final SplittableRandom random;
    private final AtomicInteger width = new AtomicInteger();

    /** After each round, {@code rounds} hears the inertia of all so far. */
    public record Settings(
            String column,
            int clusters,
            long seed,
            int iterations,
            double tolerance,
            long sampleRows,
            Consumer<List<Double>> rounds) {}

    /** The state after a round, for so many rows. */
    public record Fitted(HostMatrix centroids, List<Double> inertia, long rows, boolean converged) {}

    private KMeansFit(OperatorContext context, Settings settings) {
        this.context = context;
        this.settings = settings;
        random = new SplittableRandom(settings.seed);
    }

    public static Mono<Fitted> run(
            OperatorContext context, Flux<PartitionedTable> input, RowType columns, Settings settings) {
        int index = Types.indexOf(columns.schema(), settings.column);
        Field field = columns.schema().getFields().get(index);
        VectorColumn.requireVectors(field);
        return new KMeansFit(context, settings).fit(input, columns.symbols().get(index), field);
    }

    private Mono<Fitted> fit(Flux<PartitionedTable> input, Symbol lists, Field field) {
        Flux<PartitionedTable> vectors = context.map(
                input, MemoryEstimate.timesInput(2), (step, rows, partition) -> unitVectors(rows, lists, field));
        if (settings.sampleRows < Long.MAX_VALUE) {
            vectors = RowSample.of(context, vectors, settings.sampleRows, random.nextLong());
        }
        return Batching.coalesce(context, vectors, context.query().batchBytes())
                .collectList()
                .flatMap(tables -> start(tables).flatMap(centroids -> rounds(tables, centroids)));
    }

    private List<PartitionedTable> unitVectors(Columns rows, Symbol lists, Field field) {
        KernelContext step = rows.step();
        if (width.get() == 0) {
            int longest =
                    step.kernels().vectors().longest(rows.select(List.of(lists)).batch());
            if (longest == 0) {
                return List.of();
            }
            width.compareAndSet(0, longest);
        }
        VectorColumn column = new VectorColumn(field, width.get(), "others", true);
        return step.emitBounded(Matrices.usable(rows, lists, column, List.of()), null);
    }

    private Flux<PartitionedTable> shared(List<PartitionedTable> tables) {
        return Flux.fromIterable(tables).map(context.query()::share);
    }

    /** What a step has computed on the host. */
    private record Computed<T>(T value) implements Resource {
        @Override
        public void close() {}
    }

    private <T> Mono<T> compute(List<PartitionedTable> tables, long estimate, Function<KernelContext, T> body) {
        return Stages.source(
                        context.query().engine(),
                        Stages.Options.named(context.name()),
                        () -> context.task(tables, estimate, step -> Result.of(new Computed<>(body.apply(step)))))
                .single()
                .map(Computed::value);
    }

    private Mono<HostMatrix> start(List<PartitionedTable> tables) {
        int clusters = settings.clusters;
        long rows = PartitionedTable.rows(tables);
        if (rows < clusters) {
            throw new IllegalArgumentException("There are " + clusters + " clusters, but column \"" + settings.column
                    + "\" has only " + rows + " vectors with a direction. Ask for fewer clusters.");
        }
        long rowBytes = Matrix.rowBytes(width.get());
        long fitting = context.query().memoryLimit(tables.get(0).columns()) / rowBytes;
        if (fitting < clusters) {
            throw new DeviceMemoryException(
                    clusters + " centroids of " + width + " elements take " + Sizes.format(clusters * rowBytes)
                            + ", but k-means has room for " + Sizes.format(fitting * rowBytes)
                            + ": an eighth of deviceMemory, and under 2 GiB. Ask for fewer clusters, or raise deviceMemory.",
                    null);
        }
        long size = Math.min(fitting, Math.max(LEAST_START_ROWS, (long) START_ROWS_FOR_CLUSTER * clusters));
        long seed = random.nextLong();
        return RowSample.of(context, shared(tables), size, random.nextLong())
                .collectList()
                .flatMap(sample -> compute(
                        sample,
                        2 * PartitionedTable.bytes(sample)
                                + 3L * Integer.BYTES * KMeansStart.PAIRS_FOR_ROW * PartitionedTable.rows(sample),
                        step -> KMeansStart.choose(step.open(sample), width.get(), clusters, seed)));
    }

    private Mono<Fitted> rounds(List<PartitionedTable> tables, HostMatrix start) {
        return Mono.just(new Fitted(start, List.of(), PartitionedTable.rows(tables), false))
                .expand(last ->
                        isOver(last) ? Mono.empty() : round(tables, last).map(means -> after(last, means)))
                .last();
    }

    private boolean isOver(Fitted fitted) {
        return fitted.converged || fitted.inertia.size() == settings.iterations;
    }

    private Fitted after(Fitted last, ClusterMeans means) {
        List<Double> inertia = new ArrayList<>(last.inertia);
        double before = inertia.isEmpty() ? Double.NaN : inertia.get(inertia.size() - 1);
        inertia.add(means.inertia());
        boolean reseeded = inertia.size() < settings.iterations && means.reseed(random);
        boolean converged =
                !reseeded && settings.tolerance > 0 && before - means.inertia() <= settings.tolerance * before;
        Fitted fitted = new Fitted(means.centroids(), List.copyOf(inertia), last.rows, converged);
        settings.rounds.accept(fitted.inertia);
        return fitted;
    }

    private Mono<ClusterMeans> round(List<PartitionedTable> tables, Fitted last) {
        HostMatrix previous = last.centroids;
        int length = previous.rows() * (Matrix.stride(previous.width()) + 1);
        RowType type = RowType.of(Symbol.scratch("sums", ValueType.INT64));
        // Every other round goes backwards, and so begins with the tables that are still on the device.
        List<PartitionedTable> order = new ArrayList<>(tables);
        if (last.inertia.size() % 2 == 1) {
            Collections.reverse(order);
        }
        return Stages.source(
                        context.query().engine(),
                        Stages.Options.named(context.name()),
                        () -> context.task(
                                List.of(),
                                (long) Long.BYTES * length,
                                step -> Result.of(step.keep(
                                        step.own(step.kernels().vectors().emptySums(length), type), null))))
                .single()
                .flatMap(sums -> {
                    PartitionedTable centroids = Matrices.adopt(context, previous);
                    return context.unordered(shared(order), table -> List.of(addUp(table, centroids, sums)))
                            .doOnComplete(centroids::close)
                            .then(compute(List.of(sums), 0, step -> {
                                try (HostTable host = step.open(sums).download()) {
                                    return new ClusterMeans(host.column(0), previous);
                                }
                            }));
                });
    }

    private Task<PartitionedTable> addUp(PartitionedTable table, PartitionedTable centroids, PartitionedTable sums) {
        List<PartitionedTable> inputs =
                List.of(table, context.query().share(centroids), context.query().share(sums));
        return context.task(inputs, Matrices.scratch(table, centroids) + 32L * table.rows(), step -> {
            VectorKernels kernels = step.kernels().vectors();
            Matrix rows = new Matrix(step.open(table).batch(), width.get());
            Columns nearest = step.own(
                    kernels.nearest(rows, new Matrix(step.open(inputs.get(1)).batch(), width.get())), Matrices.MATCHES);
            kernels.addToClusters(
                    rows, nearest.batch(), step.open(inputs.get(2)).batch());
            return Result.nothing();
        });
    }
}
