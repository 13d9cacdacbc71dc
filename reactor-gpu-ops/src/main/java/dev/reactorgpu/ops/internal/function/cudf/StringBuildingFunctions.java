package dev.reactorgpu.ops.internal.function.cudf;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import ai.rapids.cudf.ColumnVector;
import ai.rapids.cudf.ColumnView;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.Parameter;
import dev.reactorgpu.ops.internal.function.Primitive;
import dev.reactorgpu.ops.internal.function.SubstringFunctions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;

/** The functions that make new strings for a whole column at once. */
public final class StringBuildingFunctions {
    public static final Primitive CONCAT = named("concat")
            .takesMany(Parameter.STRING, Parameter.STRING)
            .returns(ValueType.STRING)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> Arrays.stream(a).map(String.class::cast).collect(Collectors.joining()))
            .onDevice(CudfForm.of(call -> {
                int count = call.term().arguments().size();
                List<ColumnVector> columns = new ArrayList<>();
                for (int i = 0; i < count; i++) {
                    columns.add(call.column(i));
                }
                call.returns(
                        count == 1
                                ? columns.get(0).incRefCount()
                                : ColumnVector.stringConcatenate(columns.toArray(new ColumnView[count])));
            }));

    public static final Primitive REPLACE = named("replace")
            .takes(Parameter.STRING, Parameter.CONSTANT_STRING, Parameter.CONSTANT_STRING)
            .resolvedBy((t, self, a) -> {
                if (t.constant(a.get(1)).equals("")) {
                    throw t.error("the text to replace is empty");
                }
                return t.call(self, ValueType.STRING, a.get(0), a.get(1), a.get(2));
            })
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> ((String) a[0]).replace((String) a[1], (String) a[2]))
            .onDevice(CudfForm.of(call -> call.returns(call.column(0).stringReplace(call.text(1), call.text(2)))));

    public static final Primitive SPLIT = named("split")
            .takes(Parameter.STRING, Parameter.CONSTANT_STRING)
            .returns(ValueType.listOf(ValueType.STRING))
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> SubstringFunctions.split((String) a[0], (String) a[1]))
            .onDevice(CudfForm.of(call -> SplitKernel.split(call)));

    private StringBuildingFunctions() {}
}
