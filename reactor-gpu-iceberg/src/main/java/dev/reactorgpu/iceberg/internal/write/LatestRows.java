package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.Internals;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.engine.TableHandle;
import dev.reactorgpu.internal.flow.Operator;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Stages;
import dev.reactorgpu.internal.flow.StepContext;
import dev.reactorgpu.internal.flow.TableTask;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import reactor.core.publisher.Flux;

/** Keeps the last row of each key, so that an upsert's commit has each key once. */
final class LatestRows implements Operator<TableHandle, TableHandle> {
    private static final String ARRIVAL = "$arrival";

    private long rows;

    private LatestRows() {}

    /** @param keys asked once the first table has come */
    static Flux<TableHandle> of(Flux<TableHandle> tables, Supplier<List<String>> keys) {
        Flux<TableHandle> numbered = Stages.apply(tables, Stages.Options.named("upsert"), LatestRows::new);
        List<UnresolvedExpr.Sorted> latestFirst =
                List.of(new UnresolvedExpr.Sorted(new UnresolvedExpr.Name(ARRIVAL), new SortOrder(true, false)));
        return TablePlans.run(
                Internals.publish(numbered),
                input -> new UnresolvedPlan(
                        Stream.of(input),
                        analyzer -> analyzer.open(analyzer.open(input).distinctOn(keys.get(), latestFirst))
                                .drop(List.of(ARRIVAL))));
    }

    @Override
    public List<Task<TableHandle>> accept(TableHandle input) {
        Numbering numbering = new Numbering(rows);
        rows += input.rows();
        return List.of(new TableTask<>(input, numbering));
    }

    private record Numbering(long first) implements TableTask.Action<TableHandle> {
        @Override
        public long estimate(long inputBytes, int count) {
            return 2L * Long.BYTES * count;
        }

        /** The halves of a table would get the same numbers. */
        @Override
        public boolean isRetryable() {
            return false;
        }

        @Override
        public Result<TableHandle> run(TableHandle input, StepContext step) {
            Batch numbers = step.temporary(step.backend().sequences(new long[] {first}, new int[] {input.rows()}));
            Schema schema = new Schema(Lists.concat(
                    input.schema().getFields(),
                    List.of(Field.notNullable(ARRIVAL, new ArrowType.Int(Long.SIZE, true)))));
            return Result.of(step.emit(step.backend().beside(input.cell().batch(), numbers), schema));
        }
    }
}
