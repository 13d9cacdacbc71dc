package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.Symbol;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node with one input. The optimizer and the cluster's planner know it by what it declares here. */
public sealed interface UnaryNode extends PlanNode
        permits FilterNode,
                ProjectNode,
                AggregateNode,
                CollectNode,
                MapGroupsNode,
                WindowNode,
                EventTimeNode,
                SortNode,
                LimitNode,
                ExpandNode,
                OffsetNode,
                DistinctOnNode,
                AsOfNode,
                FetchNode,
                ExplodeNode,
                RepartitionNode,
                RebatchNode,
                SingleRowNode,
                EarlierMatchNode,
                SearchNode,
                TransformNode {
    /** A promise that lets the planner do more. Leaving one out is always safe. */
    enum Trait {
        /** Its rows come in the order of the input rows that they are made from. */
        KEEPS_ORDER,
        /** Dropping rows by the columns that it passes on gives the same before it as after it. */
        COMMUTES_WITH_FILTERS,
        /** What it makes of a row does not depend on which other rows there are. */
        ROW_WISE,
        /** No value makes it fail. */
        NEVER_FAILS,
        /** The same input rows in any order give the same output rows. */
        REPEATABLE
    }

    Set<Trait> traits();

    /** How the input must be spread over tasks and ordered. */
    Requirements requirements();

    /** The input columns that it needs, whatever is needed of it. */
    Collection<Symbol> reads(RowType input);

    default boolean has(Trait trait) {
        return traits().contains(trait);
    }

    default RowType output(RowType input) {
        return input;
    }

    @Override
    default RowType output(List<RowType> inputs) {
        return output(inputs.get(0));
    }

    /** The input column whose values an output column has, if there is one. */
    default @Nullable Symbol sourceOf(Symbol output, RowType input) {
        return input.contains(output) ? output : null;
    }

    /** The order of its output, given the output columns that have each input column's values. */
    default Ordering ordering(Supplier<Ordering> input, Function<Symbol, Stream<Symbol>> copies) {
        return has(Trait.KEEPS_ORDER) ? input.get().follow(copies) : Ordering.NONE;
    }

    /** A node that gives at least these of its columns, and perhaps no others. */
    default UnaryNode narrowedTo(List<Symbol> needed) {
        return this;
    }
}
