package dev.reactorgpu.ops.internal.function.cudf;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.internal;
import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.FloatList;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.Parameter;
import dev.reactorgpu.ops.internal.function.Primitive;
import dev.reactorgpu.ops.internal.function.ScalarFunction;
import java.util.function.DoubleUnaryOperator;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** The cast that users call. Unlike the casts that functions add to their arguments, it also converts the elements of a list of floats. */
public final class ListCastFunctions {
    public static final Primitive CAST_ELEMENTS = internal("cast_elements")
            .showingType()
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                ValueType element = call.type().element();
                return a -> FloatList.from(a[0]).map(DoubleUnaryOperator.identity(), element);
            })
            .onDevice(CudfForm.of(call -> VectorKernels.castElements(call)));

    public static final ScalarFunction CAST = named("cast")
            .takes(Parameter.ANY, Parameter.TYPE)
            .expandsTo((t, a) -> {
                Term value = a.get(0);
                ValueType to = a.get(1).type();
                if (!value.type().isVector() || !(to.arrow() instanceof ArrowType.FloatingPoint)) {
                    return t.cast(value, to);
                }
                return value.type().element().equals(to) ? value : t.call(CAST_ELEMENTS, ValueType.listOf(to), value);
            });

    private ListCastFunctions() {}
}
