package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.GpuTable;
import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.ops.OpsInternals;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.execution.QueryExecution;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;

/** Runs plans on the way to a sink. */
final class TablePlans {
    private TablePlans() {}

    /** Takes the tables over. Unlike a frame, it accepts a flux without a table. The subscriber must be a stage. */
    static Flux<TableHandle> run(Flux<GpuTable> tables, UnaryOperator<UnresolvedPlan> steps) {
        return Flux.defer(() -> {
            AtomicBoolean hasTable = new AtomicBoolean();
            AtomicBoolean wasEmpty = new AtomicBoolean();
            Frame input = Frame.from(
                    tables.doOnNext(table -> hasTable.set(true)).doOnComplete(() -> wasEmpty.set(!hasTable.get())));
            return Internals.claim(QueryExecution.run(steps.apply(OpsInternals.plan(input)), null, unused -> {}))
                    .onErrorComplete(failure -> wasEmpty.get());
        });
    }
}
