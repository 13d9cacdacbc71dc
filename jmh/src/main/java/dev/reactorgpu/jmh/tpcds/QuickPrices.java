package dev.reactorgpu.jmh.tpcds;

import io.trino.tpcds.row.TableRow;
import io.trino.tpcds.type.Decimal;
import io.trino.tpcds.type.Pricing;
import java.lang.reflect.Field;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;

/**
 * The generator gives a row only as text, and spells each price with {@code String.format}, which takes 30 times as long as making the
 * row. This replaces the prices in a row by equal ones that spell themselves quickly.
 */
final class QuickPrices {
    private static final List<Field> PRICES = fields(Pricing.class, Decimal.class);
    private static final ClassValue<List<Field>> PRICINGS = new ClassValue<>() {
        @Override
        protected List<Field> computeValue(Class<?> row) {
            return fields(row, Pricing.class);
        }
    };

    private QuickPrices() {}

    private static List<Field> fields(Class<?> owner, Class<?> type) {
        return Stream.of(owner.getDeclaredFields())
                .filter(field -> field.getType() == type
                        && !java.lang.reflect.Modifier.isStatic(field.getModifiers())
                        && field.trySetAccessible())
                .toList();
    }

    static List<String> valuesOf(TableRow row) {
        try {
            for (Field holder : PRICINGS.get(row.getClass())) {
                Object pricing = holder.get(row);
                for (Field price : PRICES) {
                    if (price.get(pricing) instanceof Decimal slow) {
                        price.set(pricing, new Price(slow));
                    }
                }
            }
        } catch (IllegalAccessException e) {
            throw new LinkageError("The generator's prices cannot be replaced", e);
        }
        return row.getValues();
    }

    private static final class Price extends Decimal {
        Price(Decimal value) {
            super(value.getNumber(), value.getPrecision());
        }

        @Override
        public String toString() {
            return BigDecimal.valueOf(getNumber(), getPrecision()).toString();
        }
    }
}
