package dev.reactorgpu.ops.internal.expr;

import dev.reactorgpu.internal.host.Types;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/** The columns of a plan or a table, in order, each with its nullability and metadata. Looking a symbol up needs them all to differ. Immutable. */
public final class RowType implements Serializable {
    private static final long serialVersionUID = 1L;
    private static final int ESTIMATED_WIDTH = 24;

    private final List<Symbol> symbols;
    private final List<Field> fields;
    private transient volatile @Nullable Map<Symbol, Integer> positions;
    private transient volatile @Nullable Schema schema;

    /** Takes a field for each symbol, with the symbol's label and type. The lists must not change afterwards. */
    public RowType(List<Symbol> symbols, List<Field> fields) {
        this.symbols = symbols;
        this.fields = fields;
    }

    /** Nullable columns without metadata. */
    public static RowType of(Collection<Symbol> symbols) {
        return new RowType(
                List.copyOf(symbols),
                symbols.stream()
                        .map(symbol -> symbol.type().field(symbol.label()))
                        .toList());
    }

    public static RowType of(Symbol... symbols) {
        return of(List.of(symbols));
    }

    public List<Symbol> symbols() {
        return symbols;
    }

    public int size() {
        return symbols.size();
    }

    /** The columns under their labels, which are unique only where the user sees them all. */
    public Schema schema() {
        Schema known = schema;
        if (known == null) {
            known = new Schema(fields);
            schema = known;
        }
        return known;
    }

    private Map<Symbol, Integer> positions() {
        Map<Symbol, Integer> known = positions;
        if (known == null) {
            known = new HashMap<>(2 * size());
            for (int i = 0; i < size(); i++) {
                if (known.put(symbols.get(i), i) != null) {
                    throw new IllegalStateException(symbols.get(i) + " is twice in " + symbols);
                }
            }
            positions = known;
        }
        return known;
    }

    public boolean contains(Symbol symbol) {
        return positions().containsKey(symbol);
    }

    public boolean containsAll(Collection<Symbol> others) {
        return positions().keySet().containsAll(others);
    }

    public int indexOf(Symbol symbol) {
        Integer position = positions().get(symbol);
        if (position == null) {
            throw new IllegalStateException(symbol + " is not in " + symbols);
        }
        return position;
    }

    public Field field(Symbol symbol) {
        return fields.get(indexOf(symbol));
    }

    /** These columns, and then those that only the other has. */
    public RowType union(RowType other) {
        return concat(other.select(Lists.filter(other.symbols(), column -> !contains(column))));
    }

    public RowType select(List<Symbol> chosen) {
        return chosen.equals(symbols)
                ? this
                : new RowType(chosen, chosen.stream().map(this::field).toList());
    }

    /** The columns of a projection. One that is only passed on or renamed keeps its nullability and metadata. */
    public RowType project(List<Symbol> output, Map<Symbol, ? extends Term> assignments) {
        List<Field> projected = new ArrayList<>(output.size());
        for (Symbol symbol : output) {
            Term term = assignments.get(symbol);
            projected.add(
                    term == null
                            ? field(symbol)
                            : term instanceof Symbol source
                                    ? Types.renamed(field(source), symbol.label())
                                    : symbol.type().field(symbol.label()));
        }
        return new RowType(output, projected);
    }

    public RowType concat(RowType right) {
        return new RowType(Lists.concat(symbols, right.symbols), Lists.concat(fields, right.fields));
    }

    public RowType nullable() {
        return new RowType(
                symbols,
                fields.stream().map(field -> Types.nullable(field, true)).toList());
    }

    /** The bytes of a row, with an estimate for each value whose size varies. */
    public long rowBytes() {
        return symbols.stream().mapToLong(RowType::width).sum();
    }

    /** The bytes of a row's values whose size does not vary. */
    public long fixedBytes() {
        return symbols.stream().mapToLong(column -> column.type().width()).sum();
    }

    public static int width(Symbol symbol) {
        return symbol.type().width() > 0 ? symbol.type().width() : ESTIMATED_WIDTH;
    }

    public static String describe(Schema schema) {
        return schema.getFields().stream()
                .map(field -> field.getName() + ":" + Types.describe(field) + (field.isNullable() ? "" : " not null"))
                .collect(Collectors.joining(", ", "[", "]"));
    }

    @Override
    public String toString() {
        return symbols.toString();
    }
}
