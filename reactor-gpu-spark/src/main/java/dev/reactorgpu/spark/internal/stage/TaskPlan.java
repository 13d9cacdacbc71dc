package dev.reactorgpu.spark.internal.stage;

import dev.reactorgpu.TableOperator;
import dev.reactorgpu.ops.internal.expr.RowType;
import dev.reactorgpu.ops.internal.plan.AggregateNode;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.PlanNode;
import dev.reactorgpu.ops.internal.plan.ScanNode;
import dev.reactorgpu.ops.internal.plan.UnaryNode;
import dev.reactorgpu.ops.internal.source.TableSnapshot;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one task computes.
 *
 * @param plan a physical plan, whose leaves are splits and {@link StageInput}s
 * @param last a user's operator after the plan, whose columns are known only once it runs
 */
public record TaskPlan(Plan plan, @Nullable TableOperator last) {
    public static TaskPlan of(ScanNode leaf) {
        return new TaskPlan(Plan.of(leaf), null);
    }

    /** Takes about how many rows and bytes it will get. */
    public static TaskPlan reading(
            RowType columns, InputLocation location, StageInput.Selection selection, double rows, long bytes) {
        return of(new ScanNode(
                new StageInput(columns.schema(), location, selection, rows, bytes, null), columns, List.of()));
    }

    public static TaskPlan withoutRows(RowType columns) {
        return reading(columns, InputLocation.NOTHING, new StageInput.AllRows(), 0, 0);
    }

    public TaskPlan then(UnaryNode node) {
        return new TaskPlan(Plan.of(node, plan), null);
    }

    /** Gives this task's rows and the other's to a node with two inputs. */
    public TaskPlan with(TaskPlan right, PlanNode node) {
        return new TaskPlan(Plan.of(node, plan, right.plan), null);
    }

    public TaskPlan endingIn(TableOperator operator) {
        return new TaskPlan(plan, operator);
    }

    /** What its scans read, as far as that is of this kind. */
    public <T extends TableSnapshot> Stream<T> leaves(Class<T> kind) {
        return plan.tables().filter(kind::isInstance).map(kind::cast);
    }

    /** All that it may read, also to compute a cache's part again. */
    public List<InputLocation> locations() {
        return Stream.concat(
                        leaves(StageInput.class).map(StageInput::location),
                        leaves(CachedPart.class).flatMap(part -> part.plan().locations().stream()))
                .toList();
    }

    /** Whether a second attempt may give other rows than the first, and not only another order. A user's function must not. */
    public boolean mayDiffer() {
        // The sums of a last aggregate may round differently, but each key still has one row.
        return !isRepeatable(plan.node() instanceof AggregateNode ? plan.input(0) : plan);
    }

    /** Whether every attempt gives the very same rows. */
    public boolean isRepeatable() {
        return isRepeatable(plan);
    }

    private static boolean isRepeatable(Plan plan) {
        return plan.walk()
                .noneMatch(step -> step.node() instanceof UnaryNode node && !node.has(UnaryNode.Trait.REPEATABLE));
    }
}
