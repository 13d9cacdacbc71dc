package dev.reactorgpu.ops.internal.operator;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.util.Sizes;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Reducer;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;

/** Makes a list or a text of each run of equal keys. A table's last run may go on in the next one, and so is carried along. */
public final class CollectOperator {
    private static final TermBuilder T = new TermBuilder("a collection");
    private static final MemoryEstimate MEMORY = MemoryEstimate.timesInput(4).plusPerRow(16);
    private static final Symbol STARTS_RUN = Symbol.scratch("first", ValueType.BOOL);

    private final List<Symbol> keys;
    private final Symbol value;
    private final @Nullable String separator;
    private final RowType output;

    private CollectOperator(List<Symbol> keys, Symbol value, @Nullable String separator, RowType output) {
        this.keys = keys;
        this.value = value;
        this.separator = separator;
        this.output = output;
    }

    public static Flux<PartitionedTable> apply(
            OperatorContext context,
            Flux<PartitionedTable> input,
            List<Symbol> keys,
            Symbol value,
            @Nullable String separator,
            String source,
            RowType output) {
        CollectOperator operator = new CollectOperator(keys, value, separator, output);
        List<Symbol> needed = Lists.distinct(Lists.concat(keys, List.of(value)));
        long limit = context.query().memoryLimit(output);
        return new CarryingStage(context, MEMORY)
                .apply(
                        input,
                        (carry, table) -> {
                            Columns own = table.select(needed);
                            Columns rows = carry == null ? own : table.step().concatenate(List.of(carry, own));
                            Columns starts = operator.starts(rows);
                            int complete = starts.rows() - 1;
                            int end = ((Long) requireNonNull(starts.slice(complete, complete + 1)
                                            .literals()
                                            .get(0)
                                            .value()))
                                    .intValue();
                            Columns open = rows.slice(end, rows.rows());
                            if (open.batch().bytes() > limit) {
                                throw operator.tooLarge(open, source, limit);
                            }
                            return new CarryingStage.Advanced(
                                    complete == 0
                                            ? table.step().nulls(output, 0)
                                            : operator.collect(rows.slice(0, end), starts.slice(0, complete)),
                                    open);
                        },
                        last -> operator.collect(last, last.step().rowNumbers(1)));
    }

    /** A step that ran out of memory would be retried, and lose this message. */
    private GpuException tooLarge(Columns group, String source, long limit) {
        List<Literal> key = group.select(keys).slice(0, 1).literals();
        return new GpuException("Cannot compute " + source + ": the rows of "
                + (key.equals(List.of(Literal.TRUE)) ? "one group" : "the group " + key) + " take more than "
                + Sizes.format(limit)
                + ", the most that one table may have. Collect fewer values, or raise deviceMemory.");
    }

    /** The numbers of the rows that begin a run, in order. */
    private Columns starts(Columns rows) {
        KernelContext step = rows.step();
        Batch least = step.kernels()
                .aggregate(
                        rows.select(keys).batch(), step.rowNumbers(rows.rows()).typed(), List.of(Reducer.MIN));
        Columns starts = step.own(least, rows.type().select(keys).concat(Columns.ROW_NUMBERS))
                .select(Columns.ROW_NUMBERS.symbols());
        return starts.gather(starts.sortOrder(Columns.ROW_NUMBERS.symbols(), List.of(SortOrder.ASCENDING)));
    }

    private Columns collect(Columns rows, Columns starts) {
        KernelContext step = rows.step();
        Columns values = rows.select(List.of(value));
        if (separator != null && !separator.isEmpty()) {
            Columns flags = values.compute(STARTS_RUN, Literal.FALSE);
            step.kernels().mark(flags.batch(), starts.batch());
            Term before = T.choose(STARTS_RUN, Literal.of(""), Literal.of(separator));
            values = values.beside(flags).compute(value, T.apply(FunctionRegistry.scalar("concat"), before, value));
        }
        Columns collected = step.own(
                step.kernels().collect(values.batch(), starts.batch(), separator != null),
                output.select(output.symbols().subList(keys.size(), output.size())));
        return rows.select(keys).gather(starts).beside(collected).as(output);
    }
}
