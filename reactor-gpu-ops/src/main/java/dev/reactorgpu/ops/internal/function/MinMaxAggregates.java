package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.SortOrder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import java.util.function.UnaryOperator;

/** The least and the greatest values. */
public final class MinMaxAggregates {
    public static final AggregateFunction MIN = named("min")
            .takes(Parameter.COMPARABLE)
            .aggregates((t, state, a) -> state.column(Reductions.min(a.get(0)), Reductions::min));

    public static final AggregateFunction MAX = named("max")
            .takes(Parameter.COMPARABLE)
            .aggregates((t, state, a) -> state.column(Reductions.max(a.get(0)), Reductions::max));

    public static final AggregateFunction BOOL_AND =
            AggregateFunction.of(named("bool_and").takes(Parameter.BOOLEAN), MIN.form());

    public static final AggregateFunction BOOL_OR =
            AggregateFunction.of(named("bool_or").takes(Parameter.BOOLEAN), MAX.form());

    /** The value beside the least key, among the rows that have both. Of several, it is the least, so that no order of the rows matters. */
    public static final AggregateFunction ARG_MIN = named("arg_min", "min_by")
            .takes(Parameter.COMPARABLE, Parameter.COMPARABLE)
            .aggregates((t, state, a) -> beside(t, state, a.get(0), Reductions::min, a.get(1), Reductions::min));

    public static final AggregateFunction ARG_MAX = named("arg_max", "max_by")
            .takes(Parameter.COMPARABLE, Parameter.COMPARABLE)
            .aggregates((t, state, a) -> beside(t, state, a.get(0), Reductions::max, a.get(1), Reductions::max));

    public static final AggregateFunction FIRST = atEnd("first", false);
    public static final AggregateFunction LAST = atEnd("last", true);

    private MinMaxAggregates() {}

    private static AggregateFunction atEnd(String name, boolean last) {
        UnaryOperator<Term> ofTies = last ? Reductions::max : Reductions::min;
        AggregateFunction.Ordered form = (t, state, value, keys, orders) -> {
            if (keys.size() > 1) {
                return beside(t, state, value, ofTies, SortKeyFunctions.packed(t, keys, orders), ofTies);
            }
            Term key = keys.get(0);
            SortOrder order = orders.get(0);
            Term withKey = beside(
                    t, state, value, ofTies, key, order.descending() == last ? Reductions::min : Reductions::max);
            Term withoutKey =
                    state.column(ofTies.apply(t.choose(t.isNull(key), value, Literal.nullOf(value.type()))), ofTies);
            return order.nullsFirst() == last ? t.coalesce(withKey, withoutKey) : t.coalesce(withoutKey, withKey);
        };
        return AggregateFunction.of(named(name).takes(Parameter.COMPARABLE), form);
    }

    private static Term beside(
            TermBuilder t,
            AggregateState state,
            Term value,
            UnaryOperator<Term> ofTies,
            Term anyKey,
            UnaryOperator<Term> best) {
        Term key = t.choose(t.isNull(value), Literal.nullOf(anyKey.type()), anyKey);
        Term bestKey = state.column(best.apply(key), best);
        Term none = Literal.nullOf(value.type());
        return state.column(
                ofTies.apply(t.choose(t.equal(key, best.apply(key)), value, none)),
                own -> ofTies.apply(t.choose(t.equal(bestKey, best.apply(bestKey)), own, none)));
    }
}
