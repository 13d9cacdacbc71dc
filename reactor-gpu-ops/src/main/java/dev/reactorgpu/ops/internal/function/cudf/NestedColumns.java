package dev.reactorgpu.ops.internal.function.cudf;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import ai.rapids.cudf.DType;
import ai.rapids.cudf.HostColumnVector;
import ai.rapids.cudf.Scalar;
import ai.rapids.cudf.Table;
import dev.reactorgpu.internal.cudf.CudfTypes;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.List;
import java.util.stream.IntStream;

/** Makes device columns of any type, however it is nested. The caller owns the results. */
public final class NestedColumns {
    private NestedColumns() {}

    public static ColumnVector nulls(ValueType type, int rows) {
        try (ColumnVector none = ColumnVector.empty(describe(type));
                Scalar beyond = Scalar.fromInt(Integer.MAX_VALUE);
                ColumnVector places = ColumnVector.fromScalar(beyond, rows)) {
            return gather(List.of(none), places);
        }
    }

    private static HostColumnVector.DataType describe(ValueType type) {
        DType stored = CudfTypes.of(type.field("value"));
        if (stored.equals(DType.LIST)) {
            return new HostColumnVector.ListType(true, describe(type.element()));
        }
        return stored.equals(DType.STRUCT)
                ? new HostColumnVector.StructType(
                        true, type.parts().stream().map(NestedColumns::describe).toList())
                : new HostColumnVector.BasicType(true, stored);
    }

    static void struct(CudfForm.Invocation call) {
        call.returns(ColumnVector.makeStruct(arguments(call).toArray(ColumnView[]::new)));
    }

    static List<ColumnVector> arguments(CudfForm.Invocation call) {
        return IntStream.range(0, call.term().arguments().size())
                .mapToObj(call::column)
                .toList();
    }

    /** The values at these places of the columns laid end to end, and null for a place beyond them. */
    public static ColumnVector gather(List<ColumnVector> columns, ColumnView places) {
        try (ColumnVector all = columns.size() == 1
                        ? columns.get(0).incRefCount()
                        : ColumnVector.concatenate(columns.toArray(ColumnView[]::new));
                Table table = new Table(all);
                Table gathered = table.gather(places)) {
            return gathered.getColumn(0).incRefCount();
        }
    }
}
