package dev.reactorgpu.ops.internal.registry;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.function.AggregateFunction;
import dev.reactorgpu.ops.internal.function.ArithmeticFunctions;
import dev.reactorgpu.ops.internal.function.BitFunctions;
import dev.reactorgpu.ops.internal.function.BucketFunctions;
import dev.reactorgpu.ops.internal.function.CalendarFunctions;
import dev.reactorgpu.ops.internal.function.CaseFunctions;
import dev.reactorgpu.ops.internal.function.CastFunctions;
import dev.reactorgpu.ops.internal.function.CollectAggregates;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.function.DateFunctions;
import dev.reactorgpu.ops.internal.function.DigestFunctions;
import dev.reactorgpu.ops.internal.function.DistinctCountAggregates;
import dev.reactorgpu.ops.internal.function.FloatKeyFunctions;
import dev.reactorgpu.ops.internal.function.HashFunctions;
import dev.reactorgpu.ops.internal.function.JsonFunctions;
import dev.reactorgpu.ops.internal.function.LogicFunctions;
import dev.reactorgpu.ops.internal.function.MathFunctions;
import dev.reactorgpu.ops.internal.function.MinMaxAggregates;
import dev.reactorgpu.ops.internal.function.PaddingFunctions;
import dev.reactorgpu.ops.internal.function.PartitionFunctions;
import dev.reactorgpu.ops.internal.function.Primitive;
import dev.reactorgpu.ops.internal.function.QuantileAggregates;
import dev.reactorgpu.ops.internal.function.ScalarFunction;
import dev.reactorgpu.ops.internal.function.Signature;
import dev.reactorgpu.ops.internal.function.SortKeyFunctions;
import dev.reactorgpu.ops.internal.function.StringFunctions;
import dev.reactorgpu.ops.internal.function.SubstringFunctions;
import dev.reactorgpu.ops.internal.function.SumAggregates;
import dev.reactorgpu.ops.internal.function.TextCastFunctions;
import dev.reactorgpu.ops.internal.function.TimeCasts;
import dev.reactorgpu.ops.internal.function.TimeTextFunctions;
import dev.reactorgpu.ops.internal.function.TranscendentalFunctions;
import dev.reactorgpu.ops.internal.function.UrlFunctions;
import dev.reactorgpu.ops.internal.function.VarianceAggregates;
import dev.reactorgpu.ops.internal.function.ZoneFunctions;
import dev.reactorgpu.ops.internal.function.cudf.ListCastFunctions;
import dev.reactorgpu.ops.internal.function.cudf.ListFunctions;
import dev.reactorgpu.ops.internal.function.cudf.NestedFunctions;
import dev.reactorgpu.ops.internal.function.cudf.RegexFunctions;
import dev.reactorgpu.ops.internal.function.cudf.StringBuildingFunctions;
import dev.reactorgpu.ops.internal.function.cudf.VectorFunctions;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/** Every function that a family holds in a public constant. Case and underscores in a name do not count. */
public final class FunctionRegistry {
    private static final List<Class<?>> FAMILIES = List.of(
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
            VectorFunctions.class,
            CaseFunctions.class,
            DigestFunctions.class,
            HashFunctions.class,
            JsonFunctions.class,
            PaddingFunctions.class,
            PartitionFunctions.class,
            RegexFunctions.class,
            StringBuildingFunctions.class,
            StringFunctions.class,
            SubstringFunctions.class,
            UrlFunctions.class,
            DateFunctions.class,
            CalendarFunctions.class,
            BucketFunctions.class,
            ZoneFunctions.class,
            TimeCasts.class,
            TimeTextFunctions.class,
            MinMaxAggregates.class,
            SumAggregates.class,
            VarianceAggregates.class,
            QuantileAggregates.class,
            DistinctCountAggregates.class,
            CollectAggregates.class,
            SortKeyFunctions.class);

    private static final Map<String, Primitive> OPERATIONS = byName(constants(Primitive.class), Primitive::signature);
    private static final Map<String, AggregateFunction> AGGREGATES =
            byName(constants(AggregateFunction.class), AggregateFunction::signature);
    private static final Map<String, ScalarFunction> SCALARS = byName(
            constants(ScalarFunction.class)
                    .filter(function -> !(function instanceof Primitive primitive && primitive.isInternal())),
            ScalarFunction::signature);

    private FunctionRegistry() {}

    public static ScalarFunction scalar(String name) {
        return find(SCALARS, name, "function");
    }

    public static Optional<ScalarFunction> findScalar(String name) {
        return Optional.ofNullable(SCALARS.get(normalize(name)));
    }

    public static AggregateFunction aggregate(String name) {
        return find(AGGREGATES, name, "aggregate function");
    }

    /** The operation of a call that was resolved in another process. */
    public static Operation operation(String name) {
        return find(OPERATIONS, name, "operation");
    }

    public static List<ScalarFunction> scalars() {
        return Lists.distinct(SCALARS.values());
    }

    public static List<AggregateFunction> aggregates() {
        return Lists.distinct(AGGREGATES.values());
    }

    public static List<Primitive> operations() {
        return Lists.distinct(OPERATIONS.values());
    }

    private static <F> F find(Map<String, F> functions, String name, String kind) {
        F function = functions.get(normalize(name));
        if (function == null) {
            throw new GpuException("There is no " + kind + " \"" + name + "\".");
        }
        return function;
    }

    /** Case and underscores do not count in a name. */
    public static String normalize(String name) {
        return name.replace("_", "").toLowerCase(Locale.ROOT);
    }

    private static <F> Stream<F> constants(Class<F> type) {
        return FAMILIES.stream()
                .flatMap(family -> Stream.of(family.getFields()))
                .filter(field -> type.isAssignableFrom(field.getType()))
                .map(field -> {
                    try {
                        return type.cast(field.get(null));
                    } catch (IllegalAccessException e) {
                        throw new LinkageError(field + " cannot be read", e);
                    }
                });
    }

    private static <F> Map<String, F> byName(Stream<F> functions, Function<F, Signature> signature) {
        Map<String, F> named = new TreeMap<>();
        functions.forEach(function -> signature.apply(function).names().forEach(name -> {
            if (named.put(normalize(name), function) != null) {
                throw new IllegalStateException("Two functions are named " + name);
            }
        }));
        return named;
    }
}
