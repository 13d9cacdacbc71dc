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
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.Parameter;
import dev.reactorgpu.ops.internal.function.ScalarFunction;
import dev.reactorgpu.ops.internal.function.Signature;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.testing.Fields;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.TimeUnit;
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
            Fields.listOf("doubles", Fields.FLOAT64),
            Fields.listOf("texts", Fields.STRING),
            Types.map("map", true, field("key", Fields.INT32), field("value", Fields.STRING)),
            field("bytes", ArrowType.Binary.INSTANCE),
            field("zoned", new ArrowType.Timestamp(TimeUnit.MILLISECOND, "Europe/Berlin")),
            field("duration", new ArrowType.Duration(TimeUnit.MICROSECOND)));

    public static final RowType COLUMNS = new SymbolAllocator().columns(SCHEMA);

    /** What the functions that parse a constant take: a zone, units, patterns, a path and a replacement. */
    private static final List<String> TEXTS = List.of(
            "a",
            "Europe/Berlin",
            "Hours",
            "Days",
            "Months",
            "Seconds",
            "%Y-%m-%d",
            "%Y-%m-%d %H:%M %z",
            "$.a[0]",
            "(a)(.)",
            "$1");

    private static final List<Term> CONSTANTS = List.of(
            Literal.of("a"),
            Literal.of(1),
            Literal.of(0.5),
            new Literal(900L, ValueType.of(new ArrowType.Duration(TimeUnit.SECOND))));

    private static final int MOST_TRIES = 1_000;
    private static final int MOST_CALLS = 8;
    private static final Map<ScalarFunction, List<List<Term>>> CHOSEN = new ConcurrentHashMap<>();

    private SampleCalls() {}

    /** Lists of arguments that fit the signature by their types, in a seeded order. A variadic parameter gets up to two. */
    public static List<List<Term>> arguments(Signature signature) {
        List<List<Term>> choices =
                signature.parameters().stream().map(SampleCalls::candidates).toList();
        List<List<Term>> lists = new ArrayList<>(combinations(choices));
        if (signature.variadic()) {
            lists.addAll(combinations(Lists.concat(choices, List.of(choices.get(choices.size() - 1)))));
            lists.addAll(combinations(choices.subList(0, choices.size() - 1)));
        }
        Collections.shuffle(lists, new Random(1));
        return lists;
    }

    /** All of them, or a seeded choice if there are too many. */
    private static List<List<Term>> combinations(List<List<Term>> choices) {
        List<List<Term>> lists = List.of(List.of());
        for (List<Term> choice : choices) {
            List<List<Term>> longer = lists.stream()
                    .flatMap(list -> choice.stream().map(next -> Lists.<Term>concat(list, List.of(next))))
                    .collect(Collectors.toCollection(ArrayList::new));
            Collections.shuffle(longer, new Random(1));
            lists = longer.subList(0, Math.min(longer.size(), MOST_TRIES));
        }
        return lists;
    }

    private static List<Term> candidates(Parameter parameter) {
        List<Term> candidates = switch (parameter) {
            case CONSTANT_STRING -> TEXTS.stream().<Term>map(Literal::of).toList();
            case CONSTANT_INTEGER -> List.of(Literal.of(0), Literal.of(1));
            case TYPE ->
                COLUMNS.symbols().stream()
                        .<Term>map(column -> Literal.nullOf(column.type()))
                        .toList();
            default -> Lists.<Term>concat(COLUMNS.symbols(), CONSTANTS);
        };
        Signature alone = new Signature(List.of("sample"), List.of(parameter), false);
        return Lists.filter(
                candidates, term -> accepts(() -> alone.coerce(new TermBuilder("a sample"), List.of(term))));
    }

    /** A few calls that the function accepts: a seeded choice, with every operation that any of them uses. Casts get all. */
    public static List<List<Term>> of(ScalarFunction function) {
        return CHOSEN.computeIfAbsent(function, SampleCalls::choose);
    }

    private static List<List<Term>> choose(ScalarFunction function) {
        int most = function.signature().name().equals("cast") ? Integer.MAX_VALUE : MOST_CALLS;
        Set<Operation> seen = new HashSet<>();
        List<List<Term>> chosen = new ArrayList<>();
        for (List<Term> arguments : arguments(function.signature())) {
            if (accepts(() -> resolve(function, arguments))
                    && (seen.addAll(operations(resolve(function, arguments))) || chosen.size() < most)) {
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
