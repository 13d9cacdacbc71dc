package dev.reactorgpu.ops.internal.function.cudf;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.internal;
import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.FloatList;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.CastFunctions;
import dev.reactorgpu.ops.internal.function.Parameter;
import dev.reactorgpu.ops.internal.function.Primitive;
import dev.reactorgpu.ops.internal.function.ScalarFunction;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.function.DoubleUnaryOperator;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** The casts that users call. Unlike those that functions add to their arguments, they also convert the elements of a list of floats. */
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
            .expandsTo((t, a) -> cast(t, a.get(0), a.get(1).type()));

    public static final ScalarFunction TRY_CAST = named("try_cast")
            .takes(Parameter.ANY, Parameter.TYPE)
            .expandsTo((t, a) ->
                    CastFunctions.orNull(t, a.get(0), cast(t, a.get(0), a.get(1).type())));

    private ListCastFunctions() {}

    private static Term cast(TermBuilder t, Term value, ValueType to) {
        if (!value.type().isVector() || !(to.arrow() instanceof ArrowType.FloatingPoint)) {
            return t.cast(value, to);
        }
        return value.type().element().equals(to) ? value : t.call(CAST_ELEMENTS, ValueType.listOf(to), value);
    }
}
