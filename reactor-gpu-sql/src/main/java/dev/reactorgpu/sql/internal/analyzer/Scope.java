package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.ops.internal.expr.Lists;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.sql.internal.parser.Name;
import dev.reactorgpu.sql.internal.parser.QueryError;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * The columns that an expression can name: those of its own FROM, and then those of the queries around it.
 *
 * @param parent null in the outermost query
 */
record Scope(List<Column> columns, @Nullable Scope parent) {
    /**
     * A column by its names.
     *
     * @param needsTable whether USING has put another in its place, so that only its table's name reaches it
     */
    record Column(@Nullable String table, String name, Term value, boolean needsTable) {
        Column(String name, Term value) {
            this(null, name, value, false);
        }

        Column withValue(Term other) {
            return new Column(table, name, other, needsTable);
        }
    }

    /** The column that the first parts of a name stand for. The parts after those are fields of structs. */
    record Match(Column column, int parts) {}

    static List<Term> values(List<Column> columns) {
        return columns.stream().map(Column::value).toList();
    }

    static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    /** Those that {@code *} gives. */
    List<Column> visible() {
        return Lists.filter(columns, column -> !column.needsTable);
    }

    List<Column> of(Name table) {
        return Lists.filter(columns, column -> table.matches(column.table));
    }

    @Nullable
    Match find(SqlIdentifier name) {
        Match own = findOwn(name);
        return own != null || parent == null ? own : parent.find(name);
    }

    @Nullable
    Match findOwn(SqlIdentifier name) {
        Name first = Name.of(name, 0);
        Column qualified = name.isSimple() ? null : only(name, Name.of(name, 1), of(first));
        if (qualified != null) {
            return new Match(qualified, 2);
        }
        Column bare =
                only(name, first, Lists.filter(columns, column -> !column.needsTable && first.matches(column.name)));
        return bare == null || (!name.isSimple() && !bare.value.type().is(Kind.STRUCT)) ? null : new Match(bare, 1);
    }

    /** The one column with a name, or null if there is none. */
    static @Nullable Column only(SqlNode place, Name name, List<Column> candidates) {
        List<Column> named = Lists.filter(candidates, column -> name.matches(column.name));
        List<Column> found =
                named.stream().map(Column::table).distinct().count() > 1 ? named : name.among(named, Column::name);
        if (found.size() > 1) {
            throw new QueryError(
                    place,
                    "The column " + name + " is ambiguous: it can be "
                            + found.stream()
                                    .limit(2)
                                    .map(column -> (column.table == null ? "" : column.table + ".") + column.name)
                                    .collect(Collectors.joining(" or "))
                            + ".");
        }
        return found.isEmpty() ? null : found.get(0);
    }

    /** Says which part of a name is unknown. It also suggests among the aliases. */
    QueryError unknown(SqlIdentifier name, List<String> aliases) {
        List<Column> all = Stream.iterate(this, Objects::nonNull, Scope::parent)
                .flatMap(scope -> scope.columns.stream())
                .toList();
        Name first = Name.of(name, 0);
        if (name.isSimple()) {
            return new QueryError(name, first.unknown("column", Lists.concat(names(all), aliases)));
        }
        List<Column> ofTable = Lists.filter(all, column -> first.matches(column.table));
        return ofTable.isEmpty() || name.isStar()
                ? new QueryError(
                        name,
                        first.unknown(
                                "table",
                                all.stream()
                                        .flatMap(column -> Stream.ofNullable(column.table))
                                        .toList()))
                : new QueryError(name.getComponent(1), Name.of(name, 1).unknown("column", names(ofTable)));
    }
}
