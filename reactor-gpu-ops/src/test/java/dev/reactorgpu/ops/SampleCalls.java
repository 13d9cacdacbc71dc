package dev.reactorgpu.ops;

import static dev.reactorgpu.testing.Fields.field;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedExpr;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Operation;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.function.Parameter;
import dev.reactorgpu.ops.internal.function.ScalarFunction;
import dev.reactorgpu.ops.internal.function.Signature;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.testing.Fields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;

/** Finds calls that a function accepts by trying columns and constants of many types, so that a new function is covered without a list. */
public final class SampleCalls {
    public static final Schema SCHEMA = Fields.schema(
            field("bool", ArrowType.Bool.INSTANCE),
            field("int", Fields.INT32),
            field("long", Fields.INT64),
            field("unsigned", new ArrowType.Int(64, false)),
            field("narrow", Types.decimal(9, 2)),
            field("wide", Types.decimal(38, 4)),
            field("float", Fields.FLOAT32),
            field("double", Fields.FLOAT64),
            field("text", Fields.STRING),
            field("date", Fields.DATE),
            field("time", Fields.MICROS),
            Fields.listOf("list", Fields.INT32),
            Types.struct("struct", true, List.of(field("a", Fields.INT64))),
            Fields.listOf("halves", Fields.FLOAT16),
            Fields.listOf("doubles", Fields.FLOAT64));

    public static final RowType COLUMNS = new SymbolAllocator().columns(SCHEMA);

    private static final int MOST_CALLS = 12;

    private SampleCalls() {}

    /** Each list of arguments that fits the signature by its types. A variadic parameter gets one, or two if it is the only one. */
    public static List<List<Term>> arguments(Signature signature) {
        List<List<Term>> lists = List.of(List.of());
        List<Parameter> parameters = signature.parameters();
        for (Parameter parameter :
                signature.variadic() && parameters.size() == 1 ? Lists.concat(parameters, parameters) : parameters) {
            lists = lists.stream()
                    .flatMap(
                            list -> candidates(parameter).stream().map(next -> Lists.<Term>concat(list, List.of(next))))
                    .toList();
        }
        return Lists.filter(lists, list -> accepts(() -> signature.coerce(new TermBuilder("a sample"), list)));
    }

    private static List<? extends Term> candidates(Parameter parameter) {
        List<Term> constants = List.of(Literal.of("a"), Literal.of(1));
        return switch (parameter) {
            case CONSTANT_STRING, CONSTANT_INTEGER -> Lists.concat(constants, List.of(Literal.of(0)));
            case TYPE ->
                COLUMNS.symbols().stream()
                        .map(column -> Literal.nullOf(column.type()))
                        .toList();
            default -> Lists.<Term>concat(COLUMNS.symbols(), constants);
        };
    }

    /** A few calls that the function accepts: a seeded choice, with every operation that any of them uses. */
    public static List<List<Term>> of(ScalarFunction function) {
        List<List<Term>> accepted = new ArrayList<>(
                Lists.filter(arguments(function.signature()), list -> accepts(() -> resolve(function, list))));
        Collections.shuffle(accepted, new Random(1));
        int most = function.signature().parameters().contains(Parameter.TYPE) ? accepted.size() : MOST_CALLS;
        Set<Operation> seen = new HashSet<>();
        List<List<Term>> chosen = new ArrayList<>();
        for (List<Term> arguments : accepted) {
            if (seen.addAll(operations(resolve(function, arguments))) || chosen.size() < most) {
                chosen.add(arguments);
            }
        }
        return chosen;
    }

    public static Term resolve(ScalarFunction function, List<Term> arguments) {
        return function.resolve(new TermBuilder(function.signature().name()), arguments);
    }

    public static Set<Operation> operations(Term term) {
        Set<Operation> operations = new HashSet<>();
        term.forEach(part -> {
            if (part instanceof Term.Call call) {
                operations.add(call.operation());
            }
        });
        return operations;
    }

    private static boolean accepts(Runnable analysis) {
        try {
            analysis.run();
            return true;
        } catch (GpuException e) {
            return false;
        }
    }

    /** The call as a user's expression. */
    static Expr expr(ScalarFunction function, List<Term> arguments) {
        String name = function.signature().name();
        return new Expr(
                new UnresolvedExpr.Call(
                        name,
                        arguments.stream()
                                .<UnresolvedExpr>map(term -> term instanceof Literal literal
                                        ? new UnresolvedExpr.Constant(literal, "")
                                        : new UnresolvedExpr.Name(term.toString()))
                                .toList(),
                        name + arguments),
                null);
    }
}
