package dev.reactorgpu.ops.internal.exec;

import dev.reactorgpu.internal.backend.Backend;
import dev.reactorgpu.internal.backend.Batch;
import dev.reactorgpu.internal.host.HostTable;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.ops.internal.expr.Named;
import dev.reactorgpu.ops.internal.expr.Schemas;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.kernel.Kernels;
import java.util.Collection;
import java.util.List;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Named columns inside a running step, which owns them. Unlike the kernels, the methods also take no rows. */
public record Columns(Work work, Batch batch, Schema schema) {
    public static final Schema ROW_NUMBERS = new Schema(List.of(ValueType.INT32.field("$row")));

    public int rows() {
        return batch.rows();
    }

    public List<String> names() {
        return Schemas.names(schema);
    }

    public Term.Column column(String name) {
        return Term.Column.of(schema, name);
    }

    public Kernels.Typed typed() {
        return new Kernels.Typed(batch, schema);
    }

    /** The same columns in the same order, under other names. */
    public Columns as(Schema renamed) {
        return new Columns(work, batch, renamed);
    }

    public Columns select(Collection<String> names) {
        int[] positions =
                names.stream().mapToInt(name -> Types.indexOf(schema, name)).toArray();
        return work.own(work.backend().select(batch, positions), Types.select(schema, positions));
    }

    /** Those of the named columns that are here. */
    public Columns among(Collection<String> names) {
        return select(names().stream().filter(names::contains).toList());
    }

    public Columns beside(Columns right) {
        Schema both = Schemas.concat(schema, right.schema);
        Schemas.requireUniqueNames(both);
        return work.own(work.backend().beside(batch, right.batch), both);
    }

    /** Exactly the target's columns, with nulls for those that are not here. */
    public Columns conform(Schema target) {
        List<Field> missing = target.getFields().stream()
                .filter(field -> !Schemas.has(schema, field.getName()))
                .toList();
        Columns all = missing.isEmpty() ? this : beside(work.nulls(new Schema(missing), rows()));
        return all.select(Schemas.names(target)).as(target);
    }

    /** Columns that are only passed on are shared, and the others are computed together. */
    public Columns project(List<Named> columns) {
        Schema result =
                new Schema(columns.stream().map(named -> named.field(schema)).toList());
        List<Term> computed = columns.stream()
                .map(Named::term)
                .filter(term -> !(term instanceof Term.Column))
                .distinct()
                .toList();
        if (rows() == 0) {
            return work.nulls(result, 0);
        }
        int inputs = schema.getFields().size();
        int[] positions = columns.stream()
                .mapToInt(named -> named.term() instanceof Term.Column column
                        ? Types.indexOf(schema, column.name())
                        : inputs + computed.indexOf(named.term()))
                .toArray();
        if (computed.isEmpty()) {
            return work.own(work.backend().select(batch, positions), result);
        }
        Batch values = work.own(work.kernels().evaluate(typed(), computed), result).batch;
        return work.own(
                work.backend().select(work.own(work.backend().beside(batch, values), result).batch, positions), result);
    }

    public Columns compute(String name, Term term) {
        return project(List.of(new Named(name, term)));
    }

    /** Keeps the rows for which the one column of {@code mask} is true. */
    public Columns filter(Columns mask) {
        return rows() == 0 ? this : work.own(work.kernels().filter(batch, mask.batch), schema);
    }

    /** Rows in the order of their buckets, with where each bucket begins and then the row count. */
    public record Bucketed(Columns rows, int[] bounds) {}

    /** Arranges the rows by a hash of their keys. There must be some. */
    public Bucketed byHash(List<String> keys, int buckets, int seed) {
        Backend.Groups groups = work.kernels().partition(select(keys).batch, buckets, seed);
        return new Bucketed(gather(work.own(groups.order(), ROW_NUMBERS)), groups.bounds());
    }

    public Columns gather(Columns rowNumbers) {
        return work.own(work.backend().gather(batch, rowNumbers.batch), schema);
    }

    public Columns take(RowRanges ranges) {
        return ranges.rows() == 0
                ? work.nulls(schema, 0)
                : work.own(work.backend().take(batch, ranges), schema);
    }

    public Columns slice(int from, int to) {
        return to - from == rows() ? this : take(RowRanges.of(from, to));
    }

    /** A copy that the caller owns. It waits for the stream. */
    public HostTable download() {
        return work.backend().download(batch, schema, work.engine()::transferBuffer);
    }

    /** The row numbers in the order of these keys. There must be rows. */
    public Columns sortOrder(List<String> keys, List<Kernels.Order> orders) {
        return work.own(work.kernels().sortOrder(select(keys).typed(), orders), ROW_NUMBERS);
    }

    /** A hash table over all these columns. There must be rows. */
    public Columns index() {
        return work.own(work.kernels().index(batch), Kernels.INDEX);
    }
}
