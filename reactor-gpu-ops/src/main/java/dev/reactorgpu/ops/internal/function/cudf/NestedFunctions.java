package dev.reactorgpu.ops.internal.function.cudf;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.function.Parameter;
import dev.reactorgpu.ops.internal.function.Primitive;

/** Functions of structs, lists and maps. */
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

    private NestedFunctions() {}

    private static int position(Term.Call call) {
        return ((Long) call.constant(1)).intValue();
    }
}
