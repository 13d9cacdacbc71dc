package dev.reactorgpu.ops.internal.registry;

import dev.reactorgpu.ops.internal.function.CollectAggregates;
import dev.reactorgpu.ops.internal.function.DistinctCountAggregates;
import dev.reactorgpu.ops.internal.function.MinMaxAggregates;
import dev.reactorgpu.ops.internal.function.QuantileAggregates;
import dev.reactorgpu.ops.internal.function.SortKeyFunctions;
import dev.reactorgpu.ops.internal.function.SumAggregates;
import dev.reactorgpu.ops.internal.function.VarianceAggregates;
import java.util.List;

/** The classes that define aggregate functions. */
final class AggregateFamilies {
    static final List<Class<?>> ALL = List.of(
            MinMaxAggregates.class,
            SumAggregates.class,
            VarianceAggregates.class,
            QuantileAggregates.class,
            DistinctCountAggregates.class,
            CollectAggregates.class,
            SortKeyFunctions.class);

    private AggregateFamilies() {}
}
