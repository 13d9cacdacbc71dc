package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** The values that a caller gave for one run, as literals of their own types. Immutable. */
public final class ParameterValues {
    private static final TermBuilder T = new TermBuilder("a parameter");

    private final Map<String, UnresolvedExpr.Constant> given = new HashMap<>();

    public ParameterValues(Map<String, ? extends @Nullable Object> values) {
        values.forEach((name, value) -> {
            if (name == null) {
                throw new GpuException("A parameter's name is null.");
            }
            try {
                given.put(name, Literals.of(value));
            } catch (IllegalArgumentException e) {
                throw new GpuException("Parameter \"" + name + "\" has a bad value. " + e.getMessage(), e);
            }
        });
    }

    /** The values in their declared types. There must be one for each parameter, and no other. */
    public Map<String, Literal> as(Map<String, ValueType> declared) {
        Map<String, Literal> values = new HashMap<>();
        declared.forEach((name, type) -> values.put(name, get(name, type)));
        requireOnly(declared.keySet());
        return values;
    }

    void requireOnly(Set<String> declared) {
        for (String name : given.keySet()) {
            if (!declared.contains(name)) {
                throw new GpuException(
                        "There is no parameter \"" + name + "\". The parameters are " + new TreeSet<>(declared) + ".");
            }
        }
    }

    Literal get(String name, ValueType type) {
        UnresolvedExpr.Constant value = given.get(name);
        if (value == null) {
            throw new GpuException("Parameter \"" + name + "\" has no value. There are values for "
                    + new TreeSet<>(given.keySet()) + ".");
        }
        Literal own = value.literal();
        if (own.value() == null) {
            return Literal.nullOf(type);
        } else if (own.type().equals(type)) {
            return own;
        }
        String declaration = "Parameter \"" + name + "\" is " + type;
        if (!areAlike(own.type(), type)) {
            throw new GpuException(declaration + ", but its value " + value + " is " + own.type() + ".");
        }
        Term converted = T.cast(own, type);
        if (converted instanceof Literal literal && T.cast(literal, own.type()).equals(own)) {
            return literal;
        }
        throw new GpuException(declaration + ", which cannot hold " + value + " exactly.");
    }

    /** Casts between other types exist too, but they parse, format or assume a zone. */
    private static boolean areAlike(ValueType from, ValueType to) {
        if (from.arrow() instanceof ArrowType.Timestamp a && to.arrow() instanceof ArrowType.Timestamp b) {
            return (a.getTimezone() == null) == (b.getTimezone() == null);
        }
        return (from.isNumber() && to.isNumber())
                || (from.arrow() instanceof ArrowType.Duration && to.arrow() instanceof ArrowType.Duration);
    }
}
