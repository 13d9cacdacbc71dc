package dev.reactorgpu.sql.internal.function;

import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.registry.FunctionRegistry;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Scalar functions by name. As in the registry, case and underscores do not count. */
final class Definitions {
    final Map<String, Definition> byName = new HashMap<>();
    final List<String> names = new ArrayList<>();

    interface Body {
        Term apply(TermBuilder t, List<Term> arguments);
    }

    record Definition(int least, int most, Body body) {}

    /** Calls a registered function. */
    static Term call(TermBuilder t, String function, Term... arguments) {
        return t.apply(FunctionRegistry.scalar(function), arguments);
    }

    /** The value of an argument that must be a constant string. */
    static String text(TermBuilder t, Term argument) {
        if (!(Placeholder.fixed(List.of(argument)).get(0) instanceof Literal literal
                && literal.type().is(Kind.STRING)
                && literal.value() instanceof String text)) {
            throw t.error(argument + " must be a constant string");
        }
        return text;
    }

    static void requireCount(TermBuilder t, List<Term> arguments, int least, int most) {
        if (arguments.size() < least || arguments.size() > most) {
            throw t.error("it takes "
                    + (least == most ? least : most == Integer.MAX_VALUE ? "at least " + least : least + " to " + most)
                    + " arguments, and not " + arguments.size());
        }
    }

    /** Takes names with spaces between them, and how many arguments they can have. */
    void define(String spellings, int least, int most, Body body) {
        for (String name : spellings.split(" ")) {
            names.add(name);
            if (byName.put(FunctionRegistry.normalize(name), new Definition(least, most, body)) != null) {
                throw new IllegalStateException("Two functions are named " + name);
            }
        }
    }

    void define(String spellings, int count, Body body) {
        define(spellings, count, count, body);
    }

    /** Other names for a registered function, with the same arguments. */
    void alias(String spellings, String function) {
        define(spellings, 0, Integer.MAX_VALUE, FunctionRegistry.scalar(function)::resolve);
    }
}
