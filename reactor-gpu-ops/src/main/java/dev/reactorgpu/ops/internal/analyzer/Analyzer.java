package dev.reactorgpu.ops.internal.analyzer;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import dev.reactorgpu.ops.internal.source.TableSource;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The state of analysing one plan. Each step gives a plan whose columns are labelled with their names, which differ. */
public final class Analyzer {
    public final SymbolAllocator symbols = new SymbolAllocator();
    public final Parameters parameters;

    private final Map<TableSource, TableSnapshot> snapshots;
    private final Map<TableSource, Plan> scans = new HashMap<>();
    private final Map<UnresolvedPlan, Plan> analyzed = new HashMap<>();

    Analyzer(Map<TableSource, TableSnapshot> snapshots, Parameters parameters) {
        this.parameters = parameters;
        this.snapshots = snapshots;
    }

    Plan scan(TableSource source) {
        TableSnapshot table = requireNonNull(snapshots.get(source));
        return scans.computeIfAbsent(
                source, unused -> Plan.of(new ScanNode(table, symbols.columns(table.schema()), List.of())));
    }

    public Plan analyze(UnresolvedPlan unresolved) {
        Plan plan = analyzed.get(unresolved);
        if (plan == null) {
            // The inputs come first, so that whatever fails afterwards is this step's own fault.
            for (UnresolvedPlan input : unresolved.inputs) {
                analyze(input);
            }
            plan = analyzeStep(unresolved);
            analyzed.put(unresolved, plan);
        }
        return plan;
    }

    private Plan analyzeStep(UnresolvedPlan step) {
        try {
            return step.analysis.apply(this);
        } catch (GpuException e) {
            throw step.name == null ? e : new GpuException("In " + step.name + ": " + e.getMessage(), e.getCause());
        }
    }

    public PlanBuilder open(UnresolvedPlan unresolved) {
        return new PlanBuilder(this, analyze(unresolved));
    }

    /** Begins a step on a plan that is resolved already. Its labels need to differ only if the step looks names up. */
    public PlanBuilder open(Plan plan) {
        return new PlanBuilder(this, plan);
    }

    /** A column of a step's result. */
    record NamedTerm(String name, Term term) {
        static NamedTerm of(Symbol column) {
            return new NamedTerm(column.label(), column);
        }
    }

    /** Ends a step with the columns that the user will see. One that is passed on under its name stays the same column. */
    Plan output(Plan plan, List<NamedTerm> outputs) {
        Set<String> names = new HashSet<>(2 * outputs.size());
        List<Symbol> columns = new ArrayList<>(outputs.size());
        Map<Symbol, Term> assignments = new LinkedHashMap<>();
        for (NamedTerm output : outputs) {
            if (!names.add(output.name)) {
                throw twice(output.name);
            } else if (output.term instanceof Symbol column && column.label().equals(output.name)) {
                columns.add(column);
            } else {
                Symbol column = symbols.named(output.name, output.term.type());
                columns.add(column);
                assignments.put(column, output.term);
            }
        }
        return plan.project(new ProjectNode(columns, assignments));
    }

    static GpuException twice(String name) {
        return new GpuException("Column \"" + name + "\" would appear twice. Give one of them another name.");
    }
}
