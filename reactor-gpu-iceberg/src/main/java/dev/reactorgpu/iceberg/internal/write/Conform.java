package dev.reactorgpu.iceberg.internal.write;

import dev.reactorgpu.iceberg.internal.scan.TableRows;
import dev.reactorgpu.iceberg.internal.type.ArrowSchemas;
import dev.reactorgpu.iceberg.internal.type.StoredValues;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.internal.host.UtcTimestamps;
import dev.reactorgpu.io.internal.union.Widening;
import dev.reactorgpu.ops.internal.analyzer.Streaming;
import dev.reactorgpu.ops.internal.analyzer.UnresolvedPlan;
import dev.reactorgpu.ops.internal.expr.Symbol;
import dev.reactorgpu.ops.internal.expr.SymbolAllocator;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.ops.internal.function.CastFunctions;
import dev.reactorgpu.ops.internal.function.TermBuilder;
import dev.reactorgpu.ops.internal.function.cudf.ListCastFunctions;
import dev.reactorgpu.ops.internal.function.cudf.NestedFunctions;
import dev.reactorgpu.ops.internal.plan.Plan;
import dev.reactorgpu.ops.internal.plan.ProjectNode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.jspecify.annotations.Nullable;

/** The step that gives rows a table's columns and types, followed by the keys of their partition. */
final class Conform {
    private final TableLayout layout;
    private final StoredColumns columns;

    /** By field id. A column without a type that can be written is left out of the files. */
    private final Map<Integer, Term> values = new LinkedHashMap<>();

    private Conform(TableLayout layout) {
        this.layout = layout;
        columns = new StoredColumns(layout.name());
    }

    /** @param layouts gives the layout for rows with some columns. It may block */
    static UnresolvedPlan step(UnresolvedPlan rows, Function<List<Field>, TableLayout> layouts) {
        return new UnresolvedPlan(Stream.of(rows), analyzer -> {
                    Plan input = analyzer.analyze(rows);
                    return new Conform(layouts.apply(input.output().schema().getFields()))
                            .apply(input, analyzer.symbols);
                })
                .streaming(Streaming.FIRST);
    }

    private Plan apply(Plan input, SymbolAllocator symbols) {
        Map<Integer, Field> given = columns.match(
                input.output().schema().getFields(), layout.schema().columns(), "");
        Map<Symbol, Term> outputs = new LinkedHashMap<>();
        for (NestedField column : layout.schema().columns()) {
            Field field = given.get(column.fieldId());
            Term value = field == null || field.getType() instanceof ArrowType.Null
                    ? absent(column, field == null ? column.writeDefault() : null)
                    : converted(TableRows.column(input, field.getName()), field, column);
            if (value != null) {
                values.put(column.fieldId(), value);
                outputs.put(symbols.named(column.name(), value.type()), value);
            }
        }
        for (int i = 0; i < layout.keys().size(); i++) {
            PartitionField field = layout.spec().fields().get(i);
            Term source = field.transform().isVoid() ? null : valueOf(field.sourceId());
            Term key = source == null
                    ? Literal.nullOf(ValueType.INT32)
                    : PartitionKeys.compute(field, layout.schema().findType(field.sourceId()), source, layout.name());
            outputs.put(symbols.named(layout.keys().get(i), key.type()), key);
        }
        return input.project(new ProjectNode(List.copyOf(outputs.keySet()), outputs));
    }

    private @Nullable Term absent(NestedField column, @Nullable Object value) {
        if (value == null && column.isRequired()) {
            throw columns.missing(column.name());
        }
        return switch (column.type().typeId()) {
            case STRUCT, LIST, MAP, VARIANT, GEOMETRY, GEOGRAPHY, UNKNOWN -> null;
            default -> StoredValues.literal(ValueType.of(ArrowSchemas.field(column, layout.name())), value);
        };
    }

    /** It makes the casts that keep every value, and those fail for one that does not fit. */
    private Term converted(Symbol value, Field field, NestedField column) {
        TermBuilder t = new TermBuilder("column \"" + column.name() + "\" of the table " + layout.name());
        Field target = ArrowSchemas.field(column, layout.name());
        ValueType from = value.type();
        ValueType to = ValueType.of(target);
        Term cast = value;
        if (from.isVector()
                && to.isVector()
                && from.element().width() < to.element().width()) {
            cast = t.call(ListCastFunctions.CAST_ELEMENTS, ValueType.listOf(to.element()), value);
        } else if ((from.isExact() && to.isExact() && from.scale() <= to.scale())
                || (from.isNumber()
                        && to.is(Kind.FLOAT)
                        && to.arrow().equals(Widening.common(from.arrow(), to.arrow())))) {
            cast = t.cast(value, to);
        } else if (from.arrow() instanceof ArrowType.Timestamp own
                && to.arrow() instanceof ArrowType.Timestamp wanted
                && own.getUnit().compareTo(wanted.getUnit()) < 0) {
            cast = t.cast(value, ValueType.of(new ArrowType.Timestamp(wanted.getUnit(), own.getTimezone())));
        } else if (from.arrow() instanceof ArrowType.Time own
                && to.arrow() instanceof ArrowType.Time wanted
                && own.getUnit().compareTo(wanted.getUnit()) < 0) {
            long factor = Types.unitsPerSecond(wanted.getUnit()) / Types.unitsPerSecond(own.getUnit());
            cast = t.call(
                    CastFunctions.RETYPE,
                    to,
                    t.multiply(t.call(CastFunctions.RETYPE, ValueType.INT64, value), Literal.of(factor)));
        }
        Field result = cast.equals(value)
                ? field
                : UtcTimestamps.marked(cast.type().field(field.getName()), UtcTimestamps.isMarked(field));
        if (!StoredColumns.fits(result, target)) {
            throw columns.mismatch(column.name(), field, column);
        }
        var unused = columns.stored(result, column, column.name());
        // The mark for instants would be lost on the way to the files.
        return to.is(Kind.TIMESTAMP) && !cast.type().equals(to) ? t.call(CastFunctions.RETYPE, to, cast) : cast;
    }

    /** The value of a column or of a struct's field, or null if the rows lack it. */
    private @Nullable Term valueOf(int fieldId) {
        Integer parentId = TypeUtil.indexParents(layout.schema().asStruct()).get(fieldId);
        if (parentId == null) {
            return values.get(fieldId);
        }
        Term parent = valueOf(parentId);
        Field field = parent == null
                ? null
                : columns.match(
                                parent.type().children(),
                                layout.schema()
                                        .findType(parentId)
                                        .asStructType()
                                        .fields(),
                                "")
                        .get(fieldId);
        return parent == null || field == null
                ? null
                : new TermBuilder(field.getName()).apply(NestedFunctions.FIELD, parent, Literal.of(field.getName()));
    }
}
