package dev.reactorgpu.spark.internal.stage;

import dev.reactorgpu.TableOperator;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.plan.Node;
import dev.reactorgpu.ops.internal.plan.Plan;
import java.util.List;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What one task computes.
 *
 * @param inputs for each {@link Node.Input} of the plan, by its number
 * @param last a user's operator after the plan, whose columns are known only once it runs
 */
public record TaskPlan(
        Plan plan, List<Input> inputs, @Nullable TableOperator last) {
    public record Input(Schema schema, Intake intake) {}

    public static TaskPlan of(Plan leaf) {
        return new TaskPlan(leaf, List.of(), null);
    }

    public static TaskPlan reading(Schema schema, Intake intake) {
        return new TaskPlan(Plan.of(new Node.Input(0, schema)), List.of(new Input(schema, intake)), null);
    }

    public TaskPlan then(Node node) {
        return new TaskPlan(Plan.of(node, plan), inputs, null);
    }

    /** Gives this task's rows and the other's to a node with two inputs. */
    public TaskPlan with(TaskPlan right, Node node) {
        return new TaskPlan(
                Plan.of(node, plan, renumbered(right.plan, inputs.size())),
                Stream.concat(inputs.stream(), right.inputs.stream()).toList(),
                null);
    }

    private static Plan renumbered(Plan plan, int by) {
        return plan.node() instanceof Node.Input input
                ? Plan.of(new Node.Input(input.number() + by, input.columns()))
                : plan.mapInputs(inner -> renumbered(inner, by));
    }

    public TaskPlan endingIn(TableOperator operator) {
        return new TaskPlan(plan, inputs, operator);
    }

    /** Whether a second attempt may give other rows than the first, and not only another order. A user's function must not. */
    public boolean mayDiffer() {
        // The sums of a last aggregate may round differently, but each key still has one row.
        return plan.node() instanceof Node.Aggregate ? mayDiffer(plan.input(0)) : mayDiffer(plan);
    }

    private static boolean mayDiffer(Plan plan) {
        Node node = plan.node();
        return node instanceof Node.Limit
                || node instanceof Node.Running
                || node instanceof Node.Shift
                || (node instanceof Node.Sort sort && sort.limit() != Node.ALL_ROWS)
                || (node instanceof Node.Aggregate aggregate
                        && aggregate.reductions().stream()
                                .anyMatch(
                                        sum -> plan.column(sum.output()).type().is(ValueType.Kind.FLOAT)))
                || plan.inputs().stream().anyMatch(TaskPlan::mayDiffer);
    }
}
