package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

/** All values of a group in one. */
public final class CollectAggregates {
    public static final AggregateFunction COLLECT_LIST = AggregateFunction.of(
            named("collect_list", "array_agg").takes(Parameter.ANY), AggregateFunction.Collected.LIST);

    public static final AggregateFunction COLLECT_TEXT = AggregateFunction.of(
            named("collect_text", "string_agg").takes(Parameter.ANY, Parameter.CONSTANT_STRING),
            AggregateFunction.Collected.TEXT);

    private CollectAggregates() {}
}
