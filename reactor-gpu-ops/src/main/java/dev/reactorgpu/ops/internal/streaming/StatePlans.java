package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.Boundaries;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.HeldRows;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;

/** Runs plans over the tables that a step holds. They use the ordinary operators, and so work on more than the device has room for. */
record StatePlans(OperatorContext context, Function<Plan, Flux<TableHandle>> runner) {

    /** Borrows the tables until the result has ended. Its tables are as large as a source's. */
    Flux<PartitionedTable> run(List<PartitionedTable> tables, RowType columns, UnaryOperator<Plan> steps) {
        return Flux.defer(() -> {
            // Each step of the plan would cost as much for a small table as for all of them together.
            Flux<TableHandle> rows = joined(Flux.fromIterable(tables).map(context.query()::share))
                    .map(PartitionedTable::handle);
            Plan plan = steps.apply(
                    Plan.of(new ScanNode(new HeldRows(columns.schema(), rows), columns.nullable(), List.of())));
            return joined(Boundaries.withRows(runner.apply(plan).map(table -> context.adopt(table, plan.output()))));
        });
    }

    private Flux<PartitionedTable> joined(Flux<PartitionedTable> tables) {
        return Batching.coalesce(context, tables, context.query().batchBytes());
    }
}
