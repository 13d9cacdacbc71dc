package dev.reactorgpu.ops.internal.expr;

import java.util.List;
import java.util.function.Function;

/**
 * CUDA statements that compute an operation for one row, inside a generated kernel and after {@code values.cu}.
 *
 * <table>
 *   <caption>What the statements can refer to</caption>
 *   <tr><td>{@code v#0}, {@code v#1}, …<td>The arguments, as {@code bool}, {@code i64}, {@code i128}, {@code double} or {@code Text}
 *   <tr><td>{@code v#r}<td>The result. If its type is not comparable, it can only be assigned an argument of that type
 *   <tr><td>{@code n#0}, {@code e#0}, …<td>Their null flags and faults, for an operation that handles nulls
 *   <tr><td>{@code #OVERFLOW} and its like<td>A statement that raises that {@link Fault}
 *   <tr><td>{@code #list}<td>The word of the parameter block {@code p} that locates a list of constants
 * </table>
 *
 * <p>They also run for null rows, whose values are arbitrary, and must not trap. They may depend on the call's types but never on a
 * literal's value, so that a user's text never becomes source.
 *
 * @param helpers definitions that the statements need, in order. A kernel has each once
 * @param writesText see {@link #writing}
 */
public record CudaForm(Function<Term.Call, String> statements, List<String> helpers, boolean writesText)
        implements DeviceForm {
    public static CudaForm statements(Function<Term.Call, String> statements, String... helpers) {
        return new CudaForm(statements, List.of(helpers), false);
    }

    /**
     * For text or bytes of any length, from an operation that propagates nulls. The statements {@code put} them into the {@code Writer w#r},
     * and must do the same each time that they run. They do not run for null arguments. The result is stored as a column, so a slice
     * of an argument or a short buffer is cheaper where one will do.
     */
    public static CudaForm writing(Function<Term.Call, String> statements, String... helpers) {
        return new CudaForm(statements, List.of(helpers), true);
    }

    /** The result is the value of one expression. */
    public static CudaForm value(String expression, String... helpers) {
        String statement = "v#r = " + expression + ";";
        return statements(call -> statement, helpers);
    }
}
