package dev.reactorgpu.ops.internal.bind;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Terms;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.List;
import java.util.Set;

/** Binds a union. It matches columns by name, and brings each to a type that all branches share. */
public final class Unions {
    private Unions() {}

    public static Plan bind(List<Plan> branches) {
        List<String> names = branches.get(0).names();
        for (Plan branch : branches) {
            if (!Set.copyOf(names).equals(Set.copyOf(branch.names()))) {
                throw new GpuException("A union needs the same columns on both sides, but they are " + names + " and "
                        + branch.names() + ".");
            }
        }
        List<Term.Column> common =
                names.stream().map(name -> common(branches, name)).toList();
        return Plan.of(
                new Node.Union(),
                branches.stream().map(branch -> converted(branch, common)).toList());
    }

    private static Term.Column common(List<Plan> branches, String name) {
        return branches.stream()
                .map(branch -> branch.column(name))
                .reduce((left, right) -> new Term.Column(name, terms(name).common(left, right)))
                .orElseThrow();
    }

    private static Plan converted(Plan branch, List<Term.Column> columns) {
        return branch.project(columns.stream()
                .map(column -> new Named(
                        column.name(), terms(column.name()).cast(branch.column(column.name()), column.type())))
                .toList());
    }

    private static Terms terms(String column) {
        return new Terms("the union of \"" + column + "\"");
    }
}
