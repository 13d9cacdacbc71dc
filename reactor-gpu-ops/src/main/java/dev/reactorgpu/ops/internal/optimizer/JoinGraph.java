package dev.reactorgpu.ops.internal.optimizer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.plan.Conditions;
import dev.reactorgpu.ops.internal.plan.JoinKind;
import dev.reactorgpu.ops.internal.plan.JoinNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** A tree of joins, taken apart into what may be put together in any order. */
final class JoinGraph {
    /** What the inner joins combine. */
    final List<Plan> tables = new ArrayList<>();

    /** Each set holds columns that must all be equal. */
    final List<Set<Symbol>> equalColumns = new ArrayList<>();

    /** The inner joins' other conditions. None can fail. */
    final List<Term> conditions = new ArrayList<>();

    /** The semi, anti, left and scalar joins. Each treats every left row on its own, and can do so wherever its columns are together. */
    final List<Plan> tests = new ArrayList<>();

    /** All the joins, as they were. */
    final List<Plan> joins = new ArrayList<>();

    private final Set<Symbol> readByInner = new HashSet<>();
    private final int mostJoins;

    /** It stops once it has more than so many joins, and is then incomplete. */
    JoinGraph(Plan plan, int mostJoins) {
        this.mostJoins = mostJoins;
        add(plan);
    }

    /** A condition that can fail must see the very rows that it saw as written. */
    static boolean isMovable(Plan plan) {
        return plan.node() instanceof JoinNode join
                && !join.kind().keepsUnmatched(1)
                && !join.nullsMatch()
                && !join.condition().canFail();
    }

    private void add(Plan plan) {
        if (plan.node() instanceof ProjectNode project && project.assignments().isEmpty() && isMovable(plan.input(0))) {
            add(plan.input(0));
            return;
        } else if (!isMovable(plan) || joins.size() > mostJoins || addsInnerColumn(plan)) {
            tables.add(plan);
            return;
        }
        JoinNode join = (JoinNode) plan.node();
        joins.add(plan);
        if (join.kind() == JoinKind.INNER) {
            readByInner.addAll(join.reads());
        }
        add(plan.input(0));
        if (join.kind() != JoinKind.INNER) {
            tests.add(plan);
            return;
        }
        add(plan.input(1));
        conditions.addAll(Conditions.split(join.condition()));
        for (int i = 0; i < join.leftKeys().size(); i++) {
            Set<Symbol> equal = new LinkedHashSet<>(
                    List.of(join.leftKeys().get(i), join.rightKeys().get(i)));
            List<Set<Symbol>> touched = Lists.filter(equalColumns, other -> !Collections.disjoint(other, equal));
            equalColumns.removeAll(touched);
            touched.forEach(equal::addAll);
            equalColumns.add(equal);
        }
    }

    /** The inner joins can come in any order only if they need nothing of the others. */
    private boolean addsInnerColumn(Plan plan) {
        JoinKind kind = ((JoinNode) plan.node()).kind();
        return kind.pairs()
                && kind != JoinKind.INNER
                && !Collections.disjoint(readByInner, plan.input(1).symbols());
    }

    /** Whether each column comes from one table, and no equality lies within one table, where no join would check it. */
    boolean isUnambiguous() {
        Set<Symbol> seen = new HashSet<>();
        return tables.stream().flatMap(table -> table.symbols().stream()).allMatch(seen::add)
                && tests.stream()
                        .filter(test -> ((JoinNode) test.node()).kind().pairs())
                        .flatMap(test -> test.input(1).symbols().stream())
                        .allMatch(seen::add)
                && tests.stream()
                        .allMatch(test -> ((JoinNode) test.node()).kind().pairs()
                                || Collections.disjoint(seen, test.input(1).symbols()))
                && equalColumns.stream()
                        .allMatch(equal -> tables.stream()
                                .allMatch(table -> equal.stream()
                                                .filter(table.output()::contains)
                                                .count()
                                        < 2));
    }
}
