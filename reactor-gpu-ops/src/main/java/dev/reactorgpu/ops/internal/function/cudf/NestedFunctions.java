package dev.reactorgpu.ops.internal.function.cudf;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.function.Parameter;
import dev.reactorgpu.ops.internal.function.Primitive;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Building structs and lists, and reading their fields and sizes. */
public final class NestedFunctions {
    /** The call has the field's position in place of its name. */
    public static final Primitive FIELD = named("field")
            .takes(Parameter.ANY, Parameter.CONSTANT_STRING)
            .resolvedBy((t, self, a) -> {
                ValueType struct = a.get(0).type();
                String name = (String) t.constant(a.get(1));
                int index = struct.is(Kind.STRUCT) ? Types.find(struct.children(), name) : -1;
                if (index < 0) {
                    throw t.error(a.get(0) + " is " + struct + ", which has no field \"" + name + "\"");
                }
                return t.call(self, ValueType.of(struct.children().get(index)), a.get(0), Literal.of(index));
            })
            .neverFails()
            .readsChild()
            .onHost(NestedFunctions::position)
            .onDevice(CudfForm.of(call ->
                    call.returns(call.temporary(call.column(0).getChildColumnView(position(call.term())))
                            .copyToColumnVector())));

    public static final Primitive SIZE = named("size")
            .takes(Parameter.ANY)
            .resolvedBy((t, self, a) -> {
                if (!a.get(0).type().is(Kind.LIST)) {
                    throw t.error(a.get(0) + " is " + a.get(0).type() + ", but a list or a map is needed");
                }
                return t.call(self, ValueType.INT32, a.get(0));
            })
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> (long) Values.parts(a[0]).size())
            .onDevice(CudfForm.of(call -> call.returns(call.column(0).countElements())));

    public static final Primitive LIST = named("list")
            .takesMany(Parameter.ANY, Parameter.ANY)
            .resolvedBy((t, self, a) -> {
                ValueType element = t.common(a);
                return t.call(
                        self,
                        withinDepth(t, ValueType.listOf(element)),
                        a.stream().map(value -> t.cast(value, element)).toArray(Term[]::new));
            })
            .neverFails()
            .gathersParts()
            .onDevice(CudfForm.of(call -> ListKernels.build(call)));

    /** It takes pairs of a name and a value. The call has only the values, since its type has the names. */
    public static final Primitive STRUCT = named("struct")
            .takesMany(Parameter.CONSTANT_STRING, Parameter.ANY, Parameter.ANY)
            .resolvedBy(NestedFunctions::struct)
            .neverFails()
            .gathersParts()
            .onDevice(CudfForm.of(call -> NestedColumns.struct(call)));

    private NestedFunctions() {}

    private static Term struct(TermBuilder t, Operation self, List<Term> arguments) {
        Map<String, Term> fields = new LinkedHashMap<>();
        for (int i = 0; i < arguments.size(); i += 2) {
            if (!(arguments.get(i) instanceof Literal literal && literal.value() instanceof String name)
                    || i + 1 == arguments.size()) {
                throw t.error("each field needs a constant name and a value");
            } else if (fields.put(name, arguments.get(i + 1)) != null) {
                throw t.error("two fields are named \"" + name + "\"");
            }
        }
        ValueType type = ValueType.structOf(
                List.copyOf(fields.keySet()),
                fields.values().stream().map(Term::type).toList());
        return t.call(self, withinDepth(t, type), fields.values().toArray(Term[]::new));
    }

    private static ValueType withinDepth(TermBuilder t, ValueType type) {
        if (depth(type) > Types.MAX_DEPTH) {
            throw t.error("the value is nested more than " + Types.MAX_DEPTH + " levels deep");
        }
        return type;
    }

    /** As tables count it, for which a map with its entries is one level. */
    private static int depth(ValueType type) {
        return type.parts().stream()
                .mapToInt(part -> depth(part) + (type.isMap() ? 0 : 1))
                .max()
                .orElse(0);
    }

    private static int position(Term.Call call) {
        return ((Long) call.constant(1)).intValue();
    }
}
