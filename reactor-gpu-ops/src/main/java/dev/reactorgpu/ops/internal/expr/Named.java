package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.internal.host.Types;
import java.io.Serializable;
import java.util.Collection;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** A column to compute. */
public record Named(String name, Term term) implements Serializable {
    private static final int LONGEST_SPELLED = 100;

    /** A column that stays as it is. */
    public static Named column(Schema schema, String name) {
        return new Named(name, Term.Column.of(schema, name));
    }

    public static List<Named> columns(Schema schema, Collection<String> names) {
        return names.stream().map(name -> column(schema, name)).toList();
    }

    /** A column that is only passed on keeps its nullability and metadata. */
    public Field field(Schema input) {
        return term instanceof Term.Column column
                ? Types.renamed(input.getFields().get(Types.indexOf(input, column.name())), name)
                : term.type().field(name);
    }

    @Override
    public String toString() {
        String full = term.toString();
        // What a function was built from can be far longer than what the user wrote.
        String text = term instanceof Term.Call call && full.length() > LONGEST_SPELLED
                ? (name.startsWith("$") ? "part of " : "") + call.source()
                : full;
        return text.equals(name) ? name : text + " as " + name;
    }
}
