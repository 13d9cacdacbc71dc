package dev.reactorgpu.sql.internal.analyzer;

import dev.reactorgpu.error.GpuException;
import dev.reactorgpu.ops.internal.analyzer.Literals;
import dev.reactorgpu.ops.internal.expr.Term;
import dev.reactorgpu.ops.internal.expr.Term.Literal;
import dev.reactorgpu.sql.internal.parser.QueryError;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Locale;
import org.apache.calcite.sql.SqlBinaryStringLiteral;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.jspecify.annotations.Nullable;

/** Literals, and the time at which a query is analysed. */
final class Constants {
    private Constants() {}

    /** A whole number has the narrower of int32 and int64 that holds it, and only a number with an exponent is a float. */
    static Literal of(SqlLiteral literal) {
        Object value;
        if (literal instanceof SqlNumericLiteral number) {
            value = number(number);
        } else if (literal instanceof SqlCharStringLiteral) {
            value = literal.getValueAs(String.class);
        } else if (literal instanceof SqlBinaryStringLiteral) {
            value = literal.getValueAs(byte[].class);
        } else if (literal.getValue() == null || literal.getValue() instanceof Boolean) {
            value = literal.getValue();
        } else {
            throw QueryError.unsupported(literal, "The literal " + literal);
        }
        return Literals.of(value).literal();
    }

    private static Object number(SqlNumericLiteral literal) {
        BigDecimal value = literal.getValueAs(BigDecimal.class);
        if (!literal.isExact()) {
            return value.doubleValue();
        } else if (!literal.isInteger() || value.toBigInteger().bitLength() >= Long.SIZE) {
            return value;
        }
        return value.toBigInteger().bitLength() < Integer.SIZE ? (Object) value.intValue() : (Object) value.longValue();
    }

    /** The value of {@code now} or of one of its kin, in UTC, or null for another name. */
    static @Nullable Term clock(Analysis analysis, String name) {
        Object value = switch (name.toLowerCase(Locale.ROOT)) {
            case "now", "current_timestamp" -> analysis.now;
            case "localtimestamp" -> LocalDateTime.ofInstant(analysis.now, ZoneOffset.UTC);
            case "today", "current_date" -> LocalDate.ofInstant(analysis.now, ZoneOffset.UTC);
            default -> null;
        };
        if (value != null && analysis.analyzer.parameters.arePlaceholders()) {
            throw new GpuException("A plan that has the time cannot be kept.");
        }
        return value == null ? null : Literals.of(value).literal();
    }
}
