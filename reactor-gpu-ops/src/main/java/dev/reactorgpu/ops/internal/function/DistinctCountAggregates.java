package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import java.util.function.Function;

/**
 * HyperLogLog. The first bits of a value's hash choose a register, which keeps the longest run of zeros among the following bits. The
 * state is made of integers, so neither the order of the rows nor the backend changes an estimate.
 */
public final class DistinctCountAggregates {
    /** The standard error is 1.04 over the root of the number of registers. */
    private static final int REGISTER_BITS = 12;

    private static final int REGISTERS = 1 << REGISTER_BITS;

    /** So many further bits count. The sum over all registers then fits 63 bits. */
    private static final int RUN_BITS = 50;

    public static final Primitive REGISTER = FunctionBuilder.internal("sketch_register")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> (Long) a[0] >>> (Long.SIZE - REGISTER_BITS))
            .onDevice(CudaForm.value("(u64) v#0 >> " + (Long.SIZE - REGISTER_BITS)));

    /** The chance of a hash's run of zeros and the one after it, in units of 2^-50: the highest of those bits that is set. */
    public static final Primitive CHANCE = FunctionBuilder.internal("sketch_chance")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> Long.highestOneBit((Long) a[0] << REGISTER_BITS >>> (Long.SIZE - RUN_BITS) | 1))
            .onDevice(CudaForm.value("1LL << (63 - __clzll((i64) ((u64) v#0 << " + REGISTER_BITS + " >> "
                    + (Long.SIZE - RUN_BITS) + " | 1)))"));

    /** Takes the number of registers in use, and the sum of their chances. */
    public static final Primitive ESTIMATE = FunctionBuilder.internal("sketch_estimate")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> estimate((Long) a[0], (Long) a[1]))
            .onDevice(CudaForm.value(
                    "sketch_estimate(v#0, v#1, " + REGISTERS + ", " + RUN_BITS + ", " + scale() + ")", """
                    RARE i64 sketch_estimate(i64 used, i64 chances, int registers, int bits, double scale) {
                        double empty = (double) (registers - used) / registers, sum = empty, factor = 1;
                        for (int i = 0; i < 24; i++, factor *= 2) {
                            empty *= empty;
                            sum += empty * factor;
                        }
                        return (i64) (scale / (sum * registers + ldexp((double) chances, -bits)) + 0.5);
                    }
                    """));

    public static final AggregateFunction APPROX_COUNT_DISTINCT = AggregateFunction.of(
            named("approx_count_distinct").takes(Parameter.COMPARABLE), new AggregateFunction.Binned() {
                @Override
                public Term bin(TermBuilder t, Term value, boolean distinct) {
                    return t.call(REGISTER, ValueType.INT32, t.apply(HashFunctions.HASH, value));
                }

                @Override
                public Function<AggregateState, Term> declare(
                        TermBuilder t, AggregateFunction.Bins bins, List<Term> a) {
                    Term chance = t.call(CHANCE, ValueType.INT64, t.apply(HashFunctions.HASH, bins.value()));
                    Term least = bins.state().column(Reductions.min(chance), Reductions::min);
                    return state -> t.coalesce(
                            t.call(ESTIMATE, ValueType.INT64, state.count(least), state.sum(least)), Literal.of(0));
                }
            });

    private DistinctCountAggregates() {}

    private static double scale() {
        return (double) REGISTERS * REGISTERS / (2 * StrictMath.log(2));
    }

    /**
     * Otmar Ertl's improved raw estimator, whose series for the empty registers removes the bias of small counts. Each product that is
     * added is by a power of two, so a fused multiply-add gives the same.
     */
    private static long estimate(long used, long chances) {
        double empty = (double) (REGISTERS - used) / REGISTERS;
        double sum = empty;
        for (int i = 0; i < 24; i++) {
            empty *= empty;
            sum += Math.scalb(empty, i);
        }
        return (long) (scale() / (sum * REGISTERS + Math.scalb((double) chances, -RUN_BITS)) + 0.5);
    }
}
