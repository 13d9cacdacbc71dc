package dev.reactorgpu.ops.internal.plan;

import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.io.ParquetFilter;
import dev.reactorgpu.ops.internal.expr.Op;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.ValueType;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.function.BiFunction;
import org.apache.arrow.vector.types.pojo.ArrowType;

/** Turns conditions into filters that a Parquet source can check against its statistics. */
public final class ScanHints {
    private ScanHints() {}

    /** A filter that holds wherever the condition is true, if there is a useful one. */
    public static Optional<ParquetFilter> toFilter(Term condition) {
        if (!(condition instanceof Term.Call call)) {
            return Optional.empty();
        }
        return switch (call.op()) {
            case AND ->
                call.arguments().stream()
                        .flatMap(argument -> toFilter(argument).stream())
                        .reduce(ParquetFilter::and);
            case OR ->
                toFilter(call.argument(0))
                        .flatMap(first -> toFilter(call.argument(1)).map(first::or));
            case IS_NULL -> nullTested(call).map(ParquetFilter::isNull);
            case NOT -> nullTested(call.argument(0)).map(ParquetFilter::isNotNull);
            case IN ->
                name(call.argument(0))
                        .map(column -> ParquetFilter.in(
                                column,
                                call.arguments().stream()
                                        .flatMap(argument -> value(argument).stream())
                                        .toList()));
            case EQUAL -> comparison(call, ParquetFilter::eq, ParquetFilter::eq);
            case LESS -> comparison(call, ParquetFilter::lt, ParquetFilter::gt);
            case LESS_OR_EQUAL -> comparison(call, ParquetFilter::le, ParquetFilter::ge);
            default -> Optional.empty();
        };
    }

    private static Optional<String> nullTested(Term term) {
        return term instanceof Term.Call call && call.op() == Op.IS_NULL ? name(call.argument(0)) : Optional.empty();
    }

    private static Optional<ParquetFilter> comparison(
            Term.Call call,
            BiFunction<String, Object, ParquetFilter> columnFirst,
            BiFunction<String, Object, ParquetFilter> valueFirst) {
        return name(call.argument(0))
                .flatMap(column -> value(call.argument(1)).map(value -> columnFirst.apply(column, value)))
                .or(() -> name(call.argument(1))
                        .flatMap(column -> value(call.argument(0)).map(value -> valueFirst.apply(column, value))));
    }

    private static Optional<String> name(Term term) {
        return term instanceof Term.Column column
                        && column.type().isComparable()
                        && !column.type().is(ValueType.Kind.NULL)
                ? Optional.of(column.name())
                : Optional.empty();
    }

    private static Optional<Object> value(Term term) {
        if (!(term instanceof Term.Literal literal)) {
            return Optional.empty();
        }
        return Optional.ofNullable(literal.value()).map(value -> switch (term.type()
                .kind()) {
            case DATE -> LocalDate.ofEpochDay((Long) value);
            case TIMESTAMP ->
                moment((Long) value, (ArrowType.Timestamp) term.type().arrow());
            case BINARY -> ((String) value).getBytes(StandardCharsets.ISO_8859_1);
            default -> value;
        });
    }

    private static Object moment(long count, ArrowType.Timestamp type) {
        long perSecond = Types.unitsPerSecond(type.getUnit());
        Instant instant = Instant.ofEpochSecond(count / perSecond, count % perSecond * (1_000_000_000 / perSecond));
        return type.getTimezone() != null ? instant : LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
    }
}
