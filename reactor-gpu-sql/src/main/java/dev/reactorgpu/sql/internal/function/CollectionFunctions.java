package dev.reactorgpu.sql.internal.function;

import static dev.reactorgpu.sql.internal.function.Definitions.call;

import dev.reactorgpu.ops.internal.analyzer.Literals;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.function.cudf.NestedFunctions;
import java.util.List;

/** SQL's functions of lists, structs, maps and vectors. */
final class CollectionFunctions {
    private CollectionFunctions() {}

    static void define(Definitions functions) {
        functions.define(
                "array list_value list_pack",
                1,
                Integer.MAX_VALUE,
                (t, a) -> call(t, "list", SqlTypes.alike(t, a).toArray(Term[]::new)));
        functions.alias("struct_pack named_struct", "struct");
        functions.alias("array_length cardinality", "size");
        functions.alias("list_contains list_has array_contains array_has", "has_element");
        functions.alias("list_slice array_slice", "slice");
        functions.alias("map_extract_value", "lookup");
        functions.define(
                "length len", 1, (t, a) -> call(t, a.get(0).type().is(Kind.LIST) ? "size" : "length", a.get(0)));
        functions.define("item list_extract list_element array_extract struct_extract", 2, (t, a) -> {
            ValueType type = a.get(0).type();
            return call(t, type.isMap() ? "lookup" : type.is(Kind.STRUCT) ? "field" : "element", a.get(0), a.get(1));
        });
        defineOfVectors(
                functions,
                "dot",
                "inner_product list_dot_product list_inner_product array_dot_product array_inner_product");
        defineOfVectors(functions, "cosine_similarity", "list_cosine_similarity array_cosine_similarity");
        defineOfVectors(functions, "l2_distance", "list_distance array_distance");
        defineOfVectors(functions, "norm", "vector_norm l2_norm");
        defineOfVectors(functions, "normalize", "l2_normalize");
        functions.define(
                "cosine_distance list_cosine_distance array_cosine_distance",
                2,
                (t, a) -> t.subtract(Literal.of(1.0), SqlFunctions.apply(t, "cosine_similarity", a)));
    }

    private static void defineOfVectors(Definitions functions, String function, String aliases) {
        functions.define(
                function + " " + aliases,
                1,
                2,
                (t, a) -> call(
                        t, function, a.stream().map(list -> vector(t, list)).toArray(Term[]::new)));
    }

    /** The numerals in a written list are decimals. As one constant they need no operation for each element. */
    private static Term vector(TermBuilder t, Term list) {
        if (!(list instanceof Term.Call written
                && written.is(NestedFunctions.LIST)
                && list.type().element().isNumber())) {
            return list;
        }
        List<Term> elements = written.arguments().stream().map(t::floating).toList();
        return elements.stream()
                        .allMatch(element -> element instanceof Literal literal && literal.value() instanceof Double)
                ? Literals.of(elements.stream()
                                .mapToDouble(element -> (Double) t.constant(element))
                                .toArray())
                        .literal()
                : call(t, "list", elements.toArray(Term[]::new));
    }
}
