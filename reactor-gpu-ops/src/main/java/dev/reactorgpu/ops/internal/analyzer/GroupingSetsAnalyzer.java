package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.ComparisonFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.ExpandNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.SingleRowNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Turns grouping sets into one aggregate over copies of the rows, in which each set has its number, and nulls for the keys that it lacks. */
public final class GroupingSetsAnalyzer {
    private static final TermBuilder T = new TermBuilder("grouping sets");

    private final PlanBuilder input;
    private final List<String> names;
    private final List<Set<String>> sets;
    private final List<Symbol> sources;
    private final List<Symbol> keys;
    private final Symbol setNumber;

    private GroupingSetsAnalyzer(PlanBuilder input, List<UnresolvedExpr.Aliased> groupBy, List<Set<String>> sets) {
        this.input = input;
        this.sets = sets;
        names = groupBy.stream().map(UnresolvedExpr.Aliased::name).toList();
        sources = groupBy.stream().map(key -> input.key(key.value())).toList();
        keys = IntStream.range(0, names.size())
                .mapToObj(i -> input.analyzer.symbols.named(
                        names.get(i), sources.get(i).type()))
                .toList();
        setNumber = input.analyzer.symbols.hidden(ValueType.INT32);
    }

    /** Each set has the names of some keys. */
    public static Plan analyze(
            PlanBuilder input, List<UnresolvedExpr.Aliased> keys, List<Set<String>> sets, List<AggregateCall> calls) {
        GroupingSetsAnalyzer analysis = new GroupingSetsAnalyzer(input, keys, sets);
        AggregateAnalyzer.Grouped grouped = analysis.group(Lists.filter(calls, call -> !isGrouping(call)));
        List<Analyzer.NamedTerm> outputs = new ArrayList<>();
        analysis.keys.forEach(key -> outputs.add(Analyzer.NamedTerm.of(key)));
        Iterator<Term> results = grouped.results().iterator();
        for (AggregateCall call : calls) {
            outputs.add(
                    new Analyzer.NamedTerm(call.name(), isGrouping(call) ? analysis.grouping(call) : results.next()));
        }
        return input.analyzer.output(analysis.withTotalsOfNoRows(grouped.plan()), outputs);
    }

    private static boolean isGrouping(AggregateCall call) {
        return call.function().equals("grouping")
                && !call.distinct()
                && call.filters().isEmpty();
    }

    /** Where all calls have state that merges, the input is reduced by all keys first, and only that state is copied. */
    private AggregateAnalyzer.Grouped group(List<AggregateCall> calls) {
        List<List<Term>> arguments =
                calls.stream().map(call -> call.arguments(input)).toList();
        List<Symbol> groupBy = Lists.concat(keys, List.of(setNumber));
        if (calls.stream().allMatch(AggregateCall::hasState)) {
            AggregateAnalyzer.Grouped finest = AggregateAnalyzer.group(input, sources, calls, arguments);
            AggregateNode node = (AggregateNode) finest.plan().node();
            return new AggregateAnalyzer.Grouped(
                    Plan.of(AggregateNode.of(groupBy, node.merging().state()), expanded(finest.plan())),
                    finest.results());
        }
        return AggregateAnalyzer.group(
                new PlanBuilder(input.analyzer, expanded(input.plan())), groupBy, calls, arguments);
    }

    private Plan expanded(Plan rows) {
        List<Symbol> columns = Lists.concat(rows.symbols(), Lists.concat(keys, List.of(setNumber)));
        List<ProjectNode> copies = new ArrayList<>();
        for (Set<String> set : sets) {
            Map<Symbol, Term> assignments = new LinkedHashMap<>();
            for (int i = 0; i < keys.size(); i++) {
                Symbol key = keys.get(i);
                assignments.put(key, set.contains(names.get(i)) ? sources.get(i) : Literal.nullOf(key.type()));
            }
            assignments.put(setNumber, number(copies.size()));
            copies.add(new ProjectNode(columns, assignments));
        }
        return Plan.of(new ExpandNode(copies), rows);
    }

    /** An empty set has its row even if the input has none. As in an aggregate without keys, that row's state is null. */
    private Plan withTotalsOfNoRows(Plan groups) {
        List<Term> empty = numbers(Set::isEmpty);
        if (empty.isEmpty()) {
            return groups;
        }
        List<Plan> parts = new ArrayList<>(List.of(groups.filter(List.of(T.not(isAmong(empty))))));
        for (Term number : empty) {
            parts.add(Plan.of(new SingleRowNode(), groups.filter(List.of(T.equal(setNumber, number))))
                    .project(new ProjectNode(groups.symbols(), Map.of(setNumber, number))));
        }
        return Plan.of(new UnionNode(), parts);
    }

    private Term grouping(AggregateCall call) {
        TermBuilder t = new TermBuilder(call.text());
        if (call.arguments().isEmpty() || call.arguments().size() >= Long.SIZE) {
            throw t.error("it takes from 1 to " + (Long.SIZE - 1) + " keys");
        }
        Term bits = Literal.of(0);
        long bit = 1L << call.arguments().size();
        for (UnresolvedExpr argument : call.arguments()) {
            String name = argument.toString();
            if (!names.contains(name)) {
                throw t.error("\"" + name + "\" is not one of the keys " + names);
            }
            bit >>>= 1;
            bits = t.add(bits, t.choose(isAmong(numbers(set -> !set.contains(name))), Literal.of(bit), Literal.of(0)));
        }
        return bits;
    }

    private List<Term> numbers(Predicate<Set<String>> test) {
        return IntStream.range(0, sets.size())
                .filter(i -> test.test(sets.get(i)))
                .mapToObj(GroupingSetsAnalyzer::number)
                .toList();
    }

    private static Term number(int set) {
        return new Literal((long) set, ValueType.INT32);
    }

    private Term isAmong(List<Term> numbers) {
        return numbers.isEmpty()
                ? Literal.FALSE
                : T.apply(
                        ComparisonFunctions.IN,
                        Stream.concat(Stream.of(setNumber), numbers.stream()).toArray(Term[]::new));
    }
}
