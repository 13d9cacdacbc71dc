package dev.reactorgpu.spark.internal.driver;

import dev.reactorgpu.GpuFlux;
import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.engine.Scope;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.ContextBoundary;
import dev.reactorgpu.internal.flow.EndlessInput;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.memory.Activity;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.internal.util.Threads;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.cache.TableCache;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import dev.reactorgpu.ops.internal.operator.Boundaries;
import dev.reactorgpu.ops.internal.operator.ResidentSnapshot;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PlanNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import dev.reactorgpu.ops.internal.source.flux.FluxSource;
import dev.reactorgpu.spark.internal.block.Block;
import dev.reactorgpu.spark.internal.block.RowSpan;
import dev.reactorgpu.spark.internal.plan.DriverTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads the fluxes of a plan, and the caches of the driver's own contexts, on the driver. */
final class DriverInputs {
    private final long limit;
    private final Scope scope = new Scope(new Activity());
    private List<Block> blocks = new ArrayList<>();
    private @Nullable Schema schema;
    private long bytes;
    private boolean hadPositions;

    /** @param limit the most bytes that all of them may have */
    DriverInputs(long limit) {
        this.limit = limit;
    }

    /** Reads the fluxes one after the other, opens the other sources, and analyses the plan. */
    Mono<Plan> analyze(UnresolvedPlan unresolved) {

        TableSource.Options options =
                new TableSource.Options(scope, unresolved.sources().size() > 1, false, false, true);
        return Flux.fromIterable(unresolved.sources())
                .concatMap(source -> Mono.justOrEmpty(rowsOnDriver(source))
                        .flatMap(this::read)
                        .map(table -> Map.<TableSource, TableSnapshot>entry(source, table)))
                .collectMap(Map.Entry::getKey, Map.Entry::getValue)
                .flatMap(fluxes -> QueryExecution.analyze(
                        unresolved,
                        source -> Mono.justOrEmpty(fluxes.get(source))
                                .switchIfEmpty(Mono.defer(() -> source.open(options)))));
    }

    private static Optional<FluxSource> rowsOnDriver(TableSource source) {
        return source instanceof TableCache cache
                ? Optional.of(new FluxSource(QueryExecution.run(new UnresolvedPlan(cache), null, unused -> {}), null))
                : Optional.of(source).filter(FluxSource.class::isInstance).map(FluxSource.class::cast);
    }

    /** For a plan that is only described. */
    static PlanNode withoutRows(PlanNode node) {
        return node instanceof ScanNode scan
                        && (scan.table() instanceof FluxSource.Snapshot || scan.table() instanceof ResidentSnapshot)
                ? scan.withTable(new DriverTable(scan.columns().schema(), List.of()))
                : node;
    }

    boolean hadPositions() {
        return hadPositions;
    }

    /** Ends what the sources hold. It blocks. */
    void close() {
        scope.end().join();
    }

    private Mono<DriverTable> read(FluxSource source) {
        schema = source.schema;
        blocks = new ArrayList<>();
        return source.flux
                .as(EndlessInput.refusedBy(
                        "that sends a flux to a cluster",
                        "Run the plan in one process, and write it with writeRolling."))
                .doOnDiscard(GpuTable.class, GpuTable::close)
                .contextWrite(ContextBoundary::leave)
                .as(GpuFlux.use(tables -> tables.publishOn(Threads.signals(), 1)
                        .doOnNext(this::add)
                        .then()))
                .then(Mono.fromSupplier(() -> new DriverTable(FluxSource.requireColumns(schema), blocks)));
    }

    private void add(GpuTable table) {
        try (TableHandle handle = Internals.claim(table)) {
            schema = schema != null ? schema : handle.schema();
            Boundaries.requireColumns(handle.schema(), schema, FluxSource.ORIGIN);
            hadPositions |= handle.checkpoint() != null;
            bytes += handle.bytes();
            if (bytes > limit) {
                throw new GpuException(
                        "The fluxes of a plan, and the caches of the driver's context, are read on the driver and have more than "
                                + Sizes.format(limit)
                                + ". Write them to Parquet and scan that, use the cluster's own cache, or raise "
                                + ClusterSettings.PREFIX + ClusterSettings.BROADCAST_LIMIT + ".");
            }
            BufferAllocator allocator = handle.engine().hostAllocator();
            try (HostTable copy = handle.copyToHost(allocator::buffer)) {
                RowSpan.cut(new int[] {0, copy.rows()}, copy.bytes(), RowSpan.BLOCK_BYTES)
                        .forEach(span -> blocks.add(span.apply(copy, allocator, Block::of)));
            }
        }
    }
}
