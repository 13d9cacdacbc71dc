package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.PlanGuards;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the parameters that one analysis meets into literals, and notes their types. */
public final class Parameters {
    private final @Nullable ParameterValues values;
    private final @Nullable PlanGuards guards;
    private final Map<String, ValueType> declared = new LinkedHashMap<>();

    private Parameters(@Nullable ParameterValues values, @Nullable PlanGuards guards) {
        this.values = values;
        this.guards = guards;
    }

    /** For a plan that was not prepared. */
    public static Parameters refused() {
        return new Parameters(null, null);
    }

    public static Parameters asLiterals(ParameterValues values) {
        return new Parameters(values, null);
    }

    public static Parameters asPlaceholders(ParameterValues values, PlanGuards guards) {
        return new Parameters(values, guards);
    }

    public Literal resolve(UnresolvedExpr.Parameter parameter) {
        String name = parameter.name();
        if (values == null) {
            throw new GpuException("Parameter \"" + name
                    + "\" has no value. A frame with parameters runs only through Frame.prepare.");
        }
        ValueType earlier = declared.putIfAbsent(name, parameter.type());
        if (earlier != null && !earlier.equals(parameter.type())) {
            throw new GpuException("Parameter \"" + name + "\" is declared as both " + earlier + " and "
                    + parameter.type() + ". Give it one type, and cast it.");
        }
        Literal value = values.get(name, parameter.type());
        return guards == null ? value : guards.parameter(name, value);
    }

    /** Whether the plan will serve later runs too, so that it must not depend on the time. */
    public boolean arePlaceholders() {
        return guards != null;
    }

    /** Checks that the analysis had a use for every value. */
    void finish() {
        if (values != null) {
            values.requireOnly(declared.keySet());
        }
    }

    public Map<String, ValueType> declared() {
        return Collections.unmodifiableMap(declared);
    }
}
