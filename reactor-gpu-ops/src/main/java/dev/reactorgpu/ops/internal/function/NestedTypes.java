package dev.reactorgpu.ops.internal.function;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.HostForm;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** The common type of lists or structs, and the casts to it. */
final class NestedTypes {
    private NestedTypes() {}

    /** Null if they differ in more than the types of their innermost parts. A part is nullable unless the two are the very same. */
    static @Nullable ValueType common(TermBuilder t, ValueType a, ValueType b) {
        if (!a.isNested() || !b.isNested()) {
            return t.findCommon(Literal.nullOf(a), Literal.nullOf(b));
        } else if (!alike(a, b)) {
            return null;
        } else if (a.children().equals(b.children())) {
            return a;
        }
        List<ValueType> parts = new ArrayList<>();
        for (int i = 0; i < a.parts().size(); i++) {
            ValueType part = common(t, a.parts().get(i), b.parts().get(i));
            if (part == null) {
                return null;
            }
            parts.add(part);
        }
        if (a.isMap()) {
            List<Field> entry = parts.get(0).children();
            return ValueType.of(Types.map("value", true, entry.get(0), entry.get(1)));
        }
        return a.is(Kind.LIST) ? ValueType.listOf(parts.get(0)) : ValueType.structOf(a.names(), parts);
    }

    private static boolean alike(ValueType a, ValueType b) {
        return a.arrow().getTypeID() == b.arrow().getTypeID()
                && (a.is(Kind.LIST) || a.names().equals(b.names()));
    }

    /** Whether the value is built from parts, which can be cast one by one. Stored values have no cast. */
    static boolean canCast(Term value, ValueType to) {
        return value instanceof Term.Call call
                && call.operation().host() instanceof HostForm.Parts
                && alike(value.type(), to);
    }

    static Term cast(TermBuilder t, Term.Call built, ValueType to) {
        List<ValueType> types = to.parts();
        return t.call(
                built.operation(),
                to,
                IntStream.range(0, built.arguments().size())
                        .mapToObj(i -> t.cast(built.argument(i), types.get(to.is(Kind.STRUCT) ? i : 0)))
                        .toArray(Term[]::new));
    }
}
