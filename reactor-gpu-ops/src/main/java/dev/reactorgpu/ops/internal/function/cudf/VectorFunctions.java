package dev.reactorgpu.ops.internal.function.cudf;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.internal;
import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.FloatList;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.Parameter;
import dev.reactorgpu.ops.internal.function.Primitive;
import dev.reactorgpu.ops.internal.function.VectorMath;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Functions of lists of floats. A null element makes the result null. */
public final class VectorFunctions {
    /** True, or a fault. It is apart from the sums because only a generated kernel knows whether a row's fault counts. */
    public static final Primitive SAME_WIDTH = internal("same_width")
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(call -> a -> {
                if (!a[0].equals(a[1])) {
                    throw Fault.DIFFERENT_WIDTHS.in(call, argument -> a[argument]);
                }
                return true;
            })
            .onDevice(CudaForm.statements(call -> "v#r = true; if (v#0 != v#1) #DIFFERENT_WIDTHS"));

    public static final Primitive DOT = ofPair("dot", VectorMath::dot);
    public static final Primitive COSINE_SIMILARITY = ofPair("cosine_similarity", VectorMath::cosineSimilarity);
    public static final Primitive L2_DISTANCE = ofPair("l2_distance", VectorMath::l2Distance);

    public static final Primitive NORM = named("norm")
            .takes(Parameter.VECTOR)
            .returns(ValueType.FLOAT64)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                FloatList vector = FloatList.from(a[0]);
                return vector.hasNulls() ? null : VectorMath.norm(vector);
            })
            .onDevice(CudfForm.of(call -> VectorKernels.measure(call)));

    public static final Primitive NORMALIZE = named("normalize")
            .takes(Parameter.VECTOR)
            .resolvedBy((t, self, a) -> t.call(self, a.get(0).type(), a.get(0)))
            .neverFails()
            .propagatesNulls()
            .onHost(call -> {
                ValueType element = call.type().element();
                return a -> {
                    FloatList vector = FloatList.from(a[0]);
                    return vector.hasNulls() ? null : VectorMath.normalize(vector, element);
                };
            })
            .onDevice(CudfForm.of(call -> VectorKernels.normalize(call)));

    private VectorFunctions() {}

    /** The operation itself gives null for different widths, and every call of it is guarded by {@link #SAME_WIDTH}. */
    private static Primitive ofPair(String name, BiFunction<FloatList, FloatList, @Nullable Double> function) {
        return named(name)
                .takes(Parameter.VECTOR, Parameter.VECTOR)
                .resolvedBy((t, self, a) -> {
                    Term sameWidth = t.call(
                            SAME_WIDTH,
                            ValueType.BOOL,
                            t.apply(NestedFunctions.SIZE, a.get(0)),
                            t.apply(NestedFunctions.SIZE, a.get(1)));
                    return t.choose(
                            sameWidth,
                            t.call(self, ValueType.FLOAT64, a.get(0), a.get(1)),
                            Literal.nullOf(ValueType.FLOAT64));
                })
                .neverFails()
                .propagatesNulls()
                .onHost(call -> a -> {
                    FloatList left = FloatList.from(a[0]);
                    FloatList right = FloatList.from(a[1]);
                    return left.hasNulls() || right.hasNulls() || left.size() != right.size()
                            ? null
                            : function.apply(left, right);
                })
                .onDevice(CudfForm.of(call -> VectorKernels.measure(call)));
    }
}
