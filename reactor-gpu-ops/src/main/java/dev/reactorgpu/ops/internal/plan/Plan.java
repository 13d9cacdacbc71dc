package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;

/** A node with its inputs. Columns are known by their names, which are unique in every schema. */
public record Plan(Node node, List<Plan> inputs, Schema schema) implements Serializable {
    public static Plan of(Node node, Plan... inputs) {
        return of(node, List.of(inputs));
    }

    public static Plan of(Node node, List<Plan> inputs) {
        Schema schema = node.schema(inputs.stream().map(Plan::schema).toList());
        Schemas.requireUniqueNames(schema);
        return new Plan(node, inputs, schema);
    }

    public Plan input(int index) {
        return inputs.get(index);
    }

    public Plan mapInputs(UnaryOperator<Plan> change) {
        return of(node, inputs.stream().map(change).toList());
    }

    public List<String> names() {
        return Schemas.names(schema);
    }

    public Term.Column column(String name) {
        return Term.Column.of(schema, name);
    }

    public Plan project(List<Named> columns) {
        return columns.equals(Named.columns(schema, names())) ? this : of(new Node.Project(columns), this);
    }

    public Plan select(Collection<String> names) {
        return project(Named.columns(schema, names));
    }

    /** Adds columns at the end. */
    public Plan with(List<Named> added) {
        return project(Stream.concat(Named.columns(schema, names()).stream(), added.stream())
                .toList());
    }

    public Plan filter(List<Term> conditions) {
        return conditions.isEmpty() ? this : of(new Node.Filter(Conditions.all(conditions), names()), this);
    }

    /** Whether it only chooses and renames columns. */
    boolean isSelection() {
        return node instanceof Node.Project project
                && project.columns().stream().allMatch(named -> named.term() instanceof Term.Column);
    }

    /** For a projection, what one of its columns is computed from. */
    Term projected(String name) {
        return ((Node.Project) node).columns().get(names().indexOf(name)).term();
    }

    /** For a projection, the input column that one of its columns is, unless that is computed. */
    public Optional<String> copiedColumn(String name) {
        return projected(name) instanceof Term.Column column ? Optional.of(column.name()) : Optional.empty();
    }

    /** This plan and all below it. */
    public Stream<Plan> walk() {
        return Stream.concat(Stream.of(this), inputs.stream().flatMap(Plan::walk));
    }

    /** A line for each node, indented under its consumer. */
    public String render(Function<Plan, String> line) {
        return line.apply(this) + "\n"
                + inputs.stream().map(input -> input.render(line).indent(2)).collect(Collectors.joining());
    }
}
