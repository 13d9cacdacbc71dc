package dev.reactorgpu.ops.internal.source.parquet;

import static java.util.Objects.requireNonNull;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.ops.internal.source.ColumnPredicate;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Spells a plan's predicates as a Parquet source's filters. */
public final class ParquetFilters {
    private ParquetFilters() {}

    public static List<ParquetFilter> of(List<ColumnPredicate> predicates) {
        return predicates.stream().map(ParquetFilters::of).toList();
    }

    private static ParquetFilter of(ColumnPredicate predicate) {
        if (predicate instanceof ColumnPredicate.Junction junction) {
            return junction.both()
                    ? of(junction.left()).and(of(junction.right()))
                    : of(junction.left()).or(of(junction.right()));
        }
        ColumnPredicate.Comparison comparison = (ColumnPredicate.Comparison) predicate;
        String column = comparison.column();
        List<Object> values =
                comparison.values().stream().map(ParquetFilters::value).toList();
        return switch (comparison.test()) {
            case EQUAL -> ParquetFilter.eq(column, values.get(0));
            case LESS -> ParquetFilter.lt(column, values.get(0));
            case LESS_OR_EQUAL -> ParquetFilter.le(column, values.get(0));
            case GREATER -> ParquetFilter.gt(column, values.get(0));
            case GREATER_OR_EQUAL -> ParquetFilter.ge(column, values.get(0));
            case IN -> ParquetFilter.in(column, values);
            case IS_NULL -> ParquetFilter.isNull(column);
            case IS_NOT_NULL -> ParquetFilter.isNotNull(column);
        };
    }

    private static Object value(Literal literal) {
        Object value = requireNonNull(literal.value());
        return switch (literal.type().kind()) {
            case DATE -> LocalDate.ofEpochDay((Long) value);
            case TIMESTAMP ->
                moment((Long) value, (ArrowType.Timestamp) literal.type().arrow());
            case BINARY -> ((String) value).getBytes(StandardCharsets.ISO_8859_1);
            default -> value;
        };
    }

    private static Object moment(long count, ArrowType.Timestamp type) {
        long perSecond = Types.unitsPerSecond(type.getUnit());
        Instant instant = Instant.ofEpochSecond(count / perSecond, count % perSecond * (1_000_000_000 / perSecond));
        return type.getTimezone() != null ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    }
}
