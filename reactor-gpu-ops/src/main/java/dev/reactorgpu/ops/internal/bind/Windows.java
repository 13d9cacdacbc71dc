package dev.reactorgpu.ops.internal.bind;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.ops.internal.expr.Arithmetic;
import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.expr.Op;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.Reduction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Binds window functions to operators that never hold a whole partition. A total is an aggregate that is joined back.
 * The others are running folds and shifts over the sorted rows.
 */
public final class Windows implements Measure.States {
    private static final Term ZERO = Term.Literal.of(0);
    private static final Term ONE = Term.Literal.of(1);
    private static final Terms TERMS = new Terms("a window");

    private final Relation rows;
    private final List<String> partition;
    private final List<String> order;
    private final Map<List<Object>, Term> folds = new HashMap<>();

    public enum Kind {
        ROW_NUMBER,
        RANK,
        DENSE_RANK,
        SHIFT,
        RUNNING,
        TOTAL
    }

    /**
     * A window function as the user wrote it.
     *
     * @param measure gives the name, the text and the argument, and the aggregate of the last two kinds
     */
    public record Call(Kind kind, Measure measure, int offset) {}

    private Windows(Relation rows, List<String> partition, List<String> order) {
        this.rows = rows;
        this.partition = partition;
        this.order = order;
    }

    public static Plan bind(Relation rows, List<Syntax> partitionBy, List<Syntax.SortKey> orderBy, List<Call> calls) {
        List<String> partition = partitionBy.isEmpty()
                ? List.of(rows.column(Term.Literal.TRUE).name())
                : partitionBy.stream()
                        .map(key -> rows.key(key).name())
                        .distinct()
                        .toList();
        Map<Call, Term> results = new HashMap<>(totals(
                rows,
                partition,
                calls.stream().filter(call -> call.kind == Kind.TOTAL).toList()));
        if (calls.stream().anyMatch(call -> call.kind != Kind.TOTAL)) {
            Kernels.Order ascending = new Kernels.Order(false, false);
            List<Syntax.SortKey> keys = Stream.concat(
                            partitionBy.stream().map(key -> new Syntax.SortKey(key, ascending)), orderBy.stream())
                    .toList();
            Node.Sort sort = rows.sortNode(keys, Node.ALL_ROWS);
            rows.extend(input -> keys.isEmpty() ? input : Plan.of(sort, input));
            Windows windows = new Windows(
                    rows, partition, rows.sortNode(orderBy, Node.ALL_ROWS).keys());
            calls.stream()
                    .filter(call -> call.kind != Kind.TOTAL)
                    .forEach(call -> results.put(call, windows.lower(call)));
        }
        Plan plan = rows.plan();
        return plan.project(Stream.concat(
                        Named.columns(plan.schema(), rows.names()).stream(),
                        calls.stream().map(call -> new Named(call.measure.name(), requireNonNull(results.get(call)))))
                .toList());
    }

    private static Map<Call, Term> totals(Relation rows, List<String> partition, List<Call> calls) {
        if (calls.isEmpty()) {
            return Map.of();
        }
        Binder binder = rows.binder();
        List<Term> arguments =
                calls.stream().map(call -> rows.term(call.measure.argument())).toList();
        List<Measure> measures = calls.stream()
                .map(call -> call.measure.named(binder.freshName()))
                .toList();
        Plan all = rows.plan();
        List<Named> groups = partition.stream()
                .map(key -> new Named(binder.freshName(), all.column(key)))
                .toList();
        Plan totals = Aggregates.bind(new Relation(binder, all), groups, measures, arguments);
        rows.extend(input -> Joins.inner(
                input,
                partition,
                totals,
                groups.stream().map(Named::name).toList(),
                measures.stream().map(Measure::name).toList()));
        Map<Call, Term> results = new HashMap<>();
        for (int i = 0; i < calls.size(); i++) {
            results.put(calls.get(i), totals.column(measures.get(i).name()));
        }
        return results;
    }

    private Term lower(Call call) {
        Terms terms = new Terms(call.measure.text());
        if (call.kind == Kind.RUNNING && call.measure.kind() == Measure.Kind.COUNT_DISTINCT) {
            throw terms.error("a count of distinct values can be a total, but it cannot run");
        }
        return switch (call.kind) {
            case ROW_NUMBER -> rowNumber();
            case RANK -> fold(Kernels.Fold.MAX, TERMS.choose(startsPeers(), rowNumber(), ZERO));
            case DENSE_RANK -> fold(Kernels.Fold.SUM, TERMS.choose(startsPeers(), ONE, ZERO));
            case SHIFT -> {
                Term value = terms.comparable(rows.term(call.measure.argument()));
                // Row numbers start again in each partition, so they are the right distance apart only within one.
                Term inside = terms.equal(
                        shifted(rowNumber(), call.offset),
                        terms.arithmetic().add(rowNumber(), Term.Literal.of(call.offset)));
                yield terms.choose(inside, shifted(value, call.offset), new Term.Literal(null, value.type()));
            }
            default -> call.measure.lower(rows.term(call.measure.argument()), this);
        };
    }

    private Term rowNumber() {
        return fold(Kernels.Fold.SUM, ONE);
    }

    /** Whether the row is the first of those that tie in the order. */
    private Term startsPeers() {
        List<Term> reasons = new ArrayList<>(List.of(TERMS.equal(rowNumber(), ONE)));
        for (String key : order) {
            Term value = rows.plan().column(key);
            reasons.add(TERMS.not(TERMS.same(value, shifted(value, -1))));
        }
        return TERMS.join(Op.OR, reasons);
    }

    private Term shifted(Term value, int offset) {
        return folds.computeIfAbsent(List.of(offset, value), key -> {
            String output = rows.binder().freshName();
            return rows.add(new Node.Shift(List.of(new Named(output, rows.column(value))), offset), output);
        });
    }

    @Override
    public Term fold(Kernels.Fold fold, Term value) {
        if (fold == Kernels.Fold.COUNT) {
            return fold(Kernels.Fold.SUM, Measure.presence(value));
        }
        return folds.computeIfAbsent(List.of(fold, value), key -> {
            String input =
                    rows.column(TERMS.cast(value, fold.result(value.type()))).name();
            String output = rows.binder().freshName();
            return rows.add(new Node.Running(partition, List.of(new Reduction(fold, input, output, null))), output);
        });
    }

    /** Welford's update: the n-th value adds its squared distance from the new mean, times n / (n - 1). */
    @Override
    public Term spread(Term value) {
        Arithmetic math = TERMS.arithmetic();
        Term count = math.floating(fold(Kernels.Fold.COUNT, value));
        Term distance = math.subtract(value, math.divide(fold(Kernels.Fold.SUM, value), count));
        Term weight = TERMS.choose(TERMS.less(ONE, count), math.divide(count, math.subtract(count, ONE)), ZERO);
        return fold(Kernels.Fold.SUM, math.multiply(weight, math.multiply(distance, distance)));
    }
}
