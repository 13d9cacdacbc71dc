package dev.reactorgpu.ops.internal.function;

import static dev.reactorgpu.ops.internal.function.FunctionBuilder.named;

import dev.reactorgpu.internal.cudf.Program;
import dev.reactorgpu.ops.internal.expr.CudaForm;
import dev.reactorgpu.ops.internal.expr.Fault;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.util.Arrays;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Functions of strings that hold JSON. */
public final class JsonFunctions {
    private static final String CUDA = Program.source(JsonFunctions.class, "json.cu");

    /** The call has the path's steps in place of the path. */
    public static final Primitive JSON = named("json")
            .takes(Parameter.STRING, Parameter.CONSTANT_STRING)
            .resolvedBy((t, self, a) -> t.call(
                    self,
                    ValueType.STRING,
                    Lists.concat(a.subList(0, 1), t.parse(JsonPath::steps, a.get(1)))
                            .toArray(Term[]::new)))
            .explainedBy((call, values) -> Fault.quote(values.apply(0)) + " "
                    + JsonText.problem((String) values.apply(0)).orElse("is not JSON")
                    + ". Test for such rows with isJson")
            .failsWhen(call -> true)
            .propagatesNulls()
            .onHost(call -> a -> {
                if (JsonText.problem((String) a[0]).isPresent()) {
                    throw Fault.BAD_TEXT.in(call, a);
                }
                return JsonText.extract((String) a[0], Arrays.asList(a).subList(1, a.length));
            })
            .onDevice(CudaForm.writing(JsonFunctions::statements, StringFunctions.CUDA, CUDA));

    public static final Primitive IS_JSON = named("is_json")
            .takes(Parameter.STRING)
            .returns(ValueType.BOOL)
            .neverFails()
            .propagatesNulls()
            .onHost(call -> a -> JsonText.problem((String) a[0]).isEmpty())
            .onDevice(CudaForm.value("json_is_valid(v#0)", StringFunctions.CUDA, CUDA));

    private JsonFunctions() {}

    /** A row for which there is room has passed the check already. */
    private static String statements(Term.Call call) {
        return IntStream.range(1, call.arguments().size())
                .mapToObj(i -> "at = json_step(v#0, at, v#" + i + "); ")
                .collect(Collectors.joining(
                        "",
                        "if (!w#r.room && !json_is_valid(v#0)) #BAD_TEXT else { int at = json_skip_space(v#0, 0); ",
                        "n#r = !json_put(w#r, v#0, at); }"));
    }
}
