package dev.reactorgpu.ops.internal.operator;

import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.flow.Result;
import dev.reactorgpu.internal.flow.Task;
import dev.reactorgpu.internal.util.Owned;
import dev.reactorgpu.internal.util.Resource;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.JoinIndex;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Makes one table of a join's build side, and the index of its keys. All streams share those, and they can spill. */
final class JoinBuild {
    /** If the join keeps rows of this side, a column that says which have matched. */
    static final Symbol MATCHED = Symbol.scratch("buildMatched", ValueType.BOOL);

    private static final int BYTES_IN_ROW = 32;

    private JoinBuild() {}

    /** Owns the index's tables. */
    private record Built(JoinIndex<PartitionedTable> index) implements Resource {
        @Override
        public void close() {
            Owned.closeAll(index.tables());
        }
    }

    /**
     * What may become of a whole build side besides.
     *
     * @param slot where its index may be kept
     * @param listeners by a key's position, who wants to hear of its values
     */
    record Uses(KeptIndexes.@Nullable Slot slot, Map<Integer, Consumer<KeySummary>> listeners) {
        static final Uses NONE = new Uses(null, Map.of());
    }

    /** Takes ownership of the tables, which have rows. The subscriber owns those of the result. */
    static Mono<JoinIndex<PartitionedTable>> of(
            OperatorContext context, JoinSpec spec, List<PartitionedTable> tables, Uses uses) {
        KeptIndexes.Slot slot = uses.slot;
        QueryContext query = context.query();
        KeptIndexes.Index kept = slot == null ? null : slot.find(query, PartitionedTable.rows(tables));
        long room = query.batchBytes();
        Task<Built> building = context.task(
                tables,
                PartitionedTable.bytes(tables)
                        + (kept != null ? 0 : BYTES_IN_ROW * PartitionedTable.rows(tables) + room / 8),
                step -> {
                    Columns rows = step.open(tables);
                    uses.listeners.forEach((key, listener) -> KeySummary.of(
                                    rows.select(List.of(spec.build().keys().get(key))))
                            .ifPresent(listener));
                    KeptIndexes.Index index =
                            kept != null ? kept : index(rows.select(spec.build().keys()), spec.nullsMatch(), room);
                    PartitionedTable whole = step.keep(
                            spec.build().keep() == JoinKind.Keep.NONE
                                    ? rows
                                    : rows.beside(rows.compute(MATCHED, Term.Literal.FALSE)),
                            PartitionedTable.commonPartition(tables));
                    if (slot != null && kept == null) {
                        slot.offer(index);
                    }
                    return Result.of(new Built(
                            new JoinIndex<>(whole, spec.build().keys(), index.runs(), index.bitmap(), index.layout())));
                });
        if (kept != null) {
            context.stats().chose("used a kept index");
        }
        return context.source(() -> building).single().map(Built::index);
    }

    private static KeptIndexes.Index index(Columns keys, boolean nullsMatch, long room) {
        KernelContext step = keys.step();
        JoinIndex.Built built = step.kernels().joinIndex(keys.typed(), nullsMatch, room);
        Columns runs = step.own(built.runs(), Kernels.INDEX);
        Batch words = built.bitmap();
        Columns bitmap = words == null ? null : step.own(words, JoinIndex.BITMAP);
        return new KeptIndexes.Index(
                step.keep(runs, null), bitmap == null ? null : step.keep(bitmap, null), built.layout());
    }
}
