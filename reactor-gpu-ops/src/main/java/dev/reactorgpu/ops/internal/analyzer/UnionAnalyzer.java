package dev.reactorgpu.ops.internal.analyzer;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.internal.host.SchemaDifference;
import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import dev.reactorgpu.ops.internal.plan.UnionNode;
import java.util.ArrayList;
import java.util.List;

/** Matches the columns of a union's branches by name, and brings each to a type that all share. */
public final class UnionAnalyzer {
    private UnionAnalyzer() {}

    public static Plan analyze(List<PlanBuilder> branches) {
        return Plan.of(new UnionNode(), aligned(branches));
    }

    /** The branches with the same symbols. The first one's column stands for all, unless its type is too narrow. */
    static List<Plan> aligned(List<PlanBuilder> branches) {
        PlanBuilder first = branches.get(0);
        List<Symbol> columns = first.visible();
        for (int i = 1; i < branches.size(); i++) {
            columns = common(columns, first, branches.get(i), i);
        }
        List<Symbol> all = columns;
        return branches.stream()
                .map(branch -> branch.plan()
                        .project(ProjectNode.of(
                                all, column -> builder(column).cast(branch.resolve(column.label()), column.type()))))
                .toList();
    }

    private static List<Symbol> common(List<Symbol> columns, PlanBuilder first, PlanBuilder next, int position) {
        String earlier = position == 1 ? "the first frame" : "the earlier frames";
        String later = position == 1 ? "the second" : "frame " + (position + 1);
        List<Symbol> common = new ArrayList<>();
        List<String> differences = new ArrayList<>();
        for (Symbol column : columns) {
            Symbol other = next.find(column.label());
            if (other == null) {
                differences.add("\"" + column + "\" is only in " + earlier);
                continue;
            }
            try {
                ValueType type = builder(column).common(column, other);
                common.add(type.equals(column.type()) ? column : next.analyzer.symbols.named(column.label(), type));
            } catch (GpuException noCommonType) {
                differences.add("\"" + column + "\" is " + column.type() + " in " + earlier + " and " + other.type()
                        + " in " + later);
            }
        }
        Lists.filter(next.names(), name -> first.find(name) == null)
                .forEach(name -> differences.add("\"" + name + "\" is only in " + later));
        if (!differences.isEmpty()) {
            throw new GpuException("The frames need the same columns, with types that fit together, but "
                    + SchemaDifference.listed(differences) + ".");
        }
        return common;
    }

    /** The type that all these columns are brought to. */
    static ValueType commonType(TermBuilder t, List<Symbol> columns) {
        Symbol widest = columns.get(0);
        for (Symbol column : columns) {
            ValueType type = t.common(widest, column);
            if (!type.equals(widest.type())) {
                widest =
                        type.equals(column.type()) ? column : new Symbol(widest.id(), widest + " with " + column, type);
            }
        }
        return widest.type();
    }

    private static TermBuilder builder(Symbol column) {
        return new TermBuilder("the common type of \"" + column + "\"");
    }
}
