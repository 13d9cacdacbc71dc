package dev.reactorgpu.ops.internal.cache;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.function.FunctionBuilder;
import dev.reactorgpu.ops.internal.function.Primitive;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.math.BigDecimal;

/** Moves integers between their types and the narrower ones in which a cache stores them. */
final class Rebase {
    /** Adds an int64 to the stored integer, modulo 2^64, and reads that as the call's type, which the caller knows to hold it. */
    private static final Primitive REBASE = FunctionBuilder.internal("rebase")
            .showingType()
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                long stored = Values.exact(a[0]).unscaledValue().longValue() + (Long) a[1];
                return call.type().is(ValueType.Kind.DECIMAL)
                        ? BigDecimal.valueOf(stored, call.type().scale())
                        : (Object) stored;
            })
            .onDevice(CudaForm.value("(i64) ((u64) v#0 + (u64) v#1)"));

    private Rebase() {}

    static Term of(Term value, long distance, ValueType type) {
        return new TermBuilder("a cached column").call(REBASE, type, value, Term.Literal.of(distance));
    }
}
