package dev.reactorgpu.ops.internal.streaming;

import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.operator.Batching;
import dev.reactorgpu.ops.internal.operator.Boundaries;
import dev.reactorgpu.ops.internal.operator.OperatorContext;
import dev.reactorgpu.ops.internal.operator.PartitionedTable;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.BorrowedTables;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;

/** Runs plans over the tables that a step holds. They use the ordinary operators, and so work on more than the device has room for. */
record StatePlans(OperatorContext context, Function<Plan, Flux<TableHandle>> runner) {

    /** Borrows the tables until the result has ended. Its tables are as large as a source's. */
    Flux<PartitionedTable> run(List<PartitionedTable> tables, RowType columns, UnaryOperator<Plan> steps) {
        return Flux.defer(() -> {
            BorrowedTables source = new BorrowedTables(
                    columns.schema(),
                    tables.stream().map(PartitionedTable::handle).toList());
            Plan plan = steps.apply(Plan.of(new ScanNode(source, columns.nullable(), List.of())));
            return Batching.coalesce(
                    context,
                    Boundaries.withRows(runner.apply(plan).map(table -> context.adopt(table, plan.output()))),
                    context.query().batchBytes());
        });
    }
}
