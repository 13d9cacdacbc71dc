package dev.reactorgpu.ops.internal.registry;

import dev.reactorgpu.ops.internal.function.ArithmeticFunctions;
import dev.reactorgpu.ops.internal.function.BitFunctions;
import dev.reactorgpu.ops.internal.function.CastFunctions;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.function.FloatKeyFunctions;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.function.MathFunctions;
import dev.reactorgpu.ops.internal.function.TextCastFunctions;
import dev.reactorgpu.ops.internal.function.TranscendentalFunctions;
import dev.reactorgpu.ops.internal.function.cudf.ListCastFunctions;
import dev.reactorgpu.ops.internal.function.cudf.ListFunctions;
import dev.reactorgpu.ops.internal.function.cudf.NestedFunctions;
import dev.reactorgpu.ops.internal.function.cudf.VectorFunctions;
import java.util.List;

/** The classes that define functions of numbers, conditions, casts and nested values. */
final class ValueFamilies {
    static final List<Class<?>> ALL = List.of(
            ArithmeticFunctions.class,
            BitFunctions.class,
            CastFunctions.class,
            ComparisonFunctions.class,
            ConditionalFunctions.class,
            FloatKeyFunctions.class,
            ListCastFunctions.class,
            ListFunctions.class,
            LogicFunctions.class,
            MathFunctions.class,
            NestedFunctions.class,
            TextCastFunctions.class,
            TranscendentalFunctions.class,
            VectorFunctions.class);

    private ValueFamilies() {}
}
