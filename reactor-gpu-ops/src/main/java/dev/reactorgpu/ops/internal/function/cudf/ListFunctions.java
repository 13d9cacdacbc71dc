package dev.reactorgpu.ops.internal.function.cudf;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.internal;
import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.Placeholder;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.expr.Values;
import dev.reactorgpu.ops.internal.function.ConditionalFunctions;
import dev.reactorgpu.ops.internal.function.Parameter;
import dev.reactorgpu.ops.internal.function.Primitive;
import dev.reactorgpu.ops.internal.function.ScalarFunction;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reading lists and maps. Positions count from 1, or backwards from -1. */
public final class ListFunctions {
    /** A position as cuDF takes it: from 0 or backwards from -1, and beyond every list if it names no element. */
    public static final Primitive LIST_INDEX = internal("list_index")
            .spelledBy(call -> "(" + call.argument(0) + " from 1)")
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                long position = (Long) a[0];
                return position == 0 || position != (int) position
                        ? Integer.MAX_VALUE
                        : position > 0 ? position - 1 : position;
            })
            .onDevice(CudaForm.value("v#0 == 0 || v#0 != (int) v#0 ? 0x7fffffff : v#0 - (v#0 > 0)"));

    /** The call has a {@link #LIST_INDEX} in place of the position. */
    public static final Primitive ELEMENT = named("element")
            .takes(Parameter.LIST, Parameter.INT64)
            .resolvedBy((t, self, a) -> element(t, self, a.get(0), a.get(1)))
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                List<@Nullable Object> elements = Values.parts(a[0]);
                long index = (Long) a[1] < 0 ? (Long) a[1] + elements.size() : (Long) a[1];
                return index >= 0 && index < elements.size() ? elements.get((int) index) : null;
            })
            .onDevice(CudfForm.of(call -> ListKernels.element(call)));

    public static final Primitive SLICE = named("slice")
            .takes(Parameter.LIST, Parameter.INT64, Parameter.INT64)
            .resolvedBy((t, self, a) -> t.call(self, a.get(0).type(), a.toArray(Term[]::new)))
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> {
                List<@Nullable Object> elements = Values.parts(a[0]);
                int size = elements.size();
                long end = Math.min(size, forwards((Long) a[2], size));
                long start = Math.max(1, forwards((Long) a[1], size)) - 1;
                return start < end ? elements.subList((int) start, (int) end) : List.of();
            })
            .onDevice(CudfForm.of(call -> ListKernels.slice(call)));

    /** The position of the first element of a list, or key of a map, that is the value. It is 0 if there is none, and null if either is. */
    public static final Primitive FIND = internal("list_find")
            .neverFails()
            .propagatesNulls()
            .onHost(ListFunctions::finder)
            .onDevice(CudfForm.of(call -> ListKernels.find(call)));

    public static final ScalarFunction HAS_ELEMENT =
            named("has_element").takes(Parameter.LIST, Parameter.ANY).expandsTo(ListFunctions::hasElement);

    public static final ScalarFunction LOOKUP =
            named("lookup").takes(Parameter.ANY, Parameter.ANY).expandsTo(ListFunctions::lookup);

    private ListFunctions() {}

    private static long forwards(long position, int size) {
        return position < 0 ? position + size + 1 : position;
    }

    private static HostForm.Body finder(Term.Call call) {
        boolean map = call.argument(0).type().isMap();
        ValueType type = call.argument(1).type();
        return a -> {
            long position = 0;
            for (Object element : Values.parts(a[0])) {
                position++;
                if (element != null && Values.same(map ? Values.parts(element).get(0) : element, a[1], type)) {
                    return position;
                }
            }
            return 0L;
        };
    }

    private static Term element(TermBuilder t, Operation element, Term list, Term position) {
        return t.call(element, list.type().element(), list, t.call(LIST_INDEX, ValueType.INT32, position));
    }

    private static Term hasElement(TermBuilder t, List<Term> arguments) {
        Term list = arguments.get(0);
        Term value = arguments.get(1);
        ValueType element = list.type().element();
        if (element.isNested() || element.is(Kind.NULL)) {
            list = t.cast(list, ValueType.listOf(common(t, element, value)));
        }
        Term found = t.less(Literal.of(0), find(t, list, list.type().element(), value));
        // A value that the elements' type lacks has become null, although it is only absent.
        Term unknown = t.or(List.of(t.isNull(list), t.isNull(value)));
        return t.coalesce(found, t.choose(unknown, Literal.nullOf(ValueType.BOOL), Literal.FALSE));
    }

    private static Term lookup(TermBuilder t, List<Term> arguments) {
        Term map = arguments.get(0);
        if (!map.type().isMap()) {
            throw t.error(map + " is " + map.type() + ", but a map is needed");
        }
        ValueType entry = map.type().element();
        Term position = find(t, map, entry.parts().get(0), arguments.get(1));
        return t.apply(
                NestedFunctions.FIELD,
                element(t, ELEMENT, map, position),
                Literal.of(entry.names().get(1)));
    }

    /** The value goes to the type that is stored, and not the other way, so that the lists need no cast. */
    private static Term find(TermBuilder t, Term list, ValueType stored, Term value) {
        ValueType common = common(t, stored, value);
        Term wanted;
        if (stored.isNested()) {
            if (!common.equals(stored)) {
                throw t.error("there is no cast from " + stored + " to " + common);
            }
            wanted = t.cast(value, stored);
        } else {
            Term narrow = t.tryCast(value, stored);
            Term exact = narrow.equals(value) ? Literal.TRUE : t.equal(narrow, value);
            wanted = Placeholder.observe(List.of(exact), known -> known.contains(Literal.TRUE))
                    ? narrow
                    : t.call(ConditionalFunctions.IF, stored, exact, narrow, Literal.nullOf(stored));
        }
        return t.call(FIND, ValueType.INT64, list, wanted);
    }

    private static ValueType common(TermBuilder t, ValueType stored, Term value) {
        ValueType common = t.findCommon(Literal.nullOf(stored), value);
        if (common == null) {
            throw t.error(value + " is " + value.type() + ", which cannot be compared with " + stored);
        } else if (isOpaque(common)) {
            throw t.error("values of " + common + " cannot be compared");
        }
        return common;
    }

    private static boolean isOpaque(ValueType type) {
        return type.is(Kind.OPAQUE) || type.parts().stream().anyMatch(ListFunctions::isOpaque);
    }
}
