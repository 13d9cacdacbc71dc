package dev.reactorgpu.io.internal.filter;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** A condition whose columns and values have been checked against a schema. Thread-safe. */
public sealed interface RowFilter {
    /** Returns false only if no row within the bounds can match. */
    boolean mayMatch(Function<String, Bounds> bounds);

    IntPredicate on(Function<String, HostColumn> columns);

    static RowFilter of(Condition condition, Schema schema) {
        if (condition instanceof Condition.Junction junction) {
            return BoundJunction.of(junction, schema);
        }
        Field field = schema.getFields()
                .get(Types.indexOf(schema, condition.columns().findFirst().orElseThrow()));
        if (condition instanceof Condition.ValueTest test) {
            return new BoundValueTest(test);
        }
        return condition instanceof Condition.Compare compare
                ? new BoundCompare(compare, Comparisons.of(field, compare.value()))
                : new BoundNullTest((Condition.NullTest) condition);
    }

    /** See {@link Condition.Junction}. */
    record BoundJunction(boolean all, List<RowFilter> operands) implements RowFilter {
        /** Alternatives that a column equals, and values that it must all differ from, become one test. */
        static BoundJunction of(Condition.Junction junction, Schema schema) {
            boolean all = junction.all();
            Map<String, List<Object>> listed = new LinkedHashMap<>();
            List<RowFilter> operands = new ArrayList<>();
            for (Condition operand : junction.operands()) {
                if (operand instanceof Condition.Compare test
                        && test.less() == all
                        && test.equal() != all
                        && test.greater() == all) {
                    listed.computeIfAbsent(test.column(), column -> new ArrayList<>())
                            .add(test.value());
                } else {
                    operands.add(RowFilter.of(operand, schema));
                }
            }
            listed.forEach((column, values) -> operands.add(new Membership(
                    column,
                    Comparisons.ascending(schema.getFields().get(Types.indexOf(schema, column)), values),
                    !all)));
            return new BoundJunction(all, operands);
        }

        @Override
        public boolean mayMatch(Function<String, Bounds> bounds) {
            return all
                    ? operands.stream().allMatch(operand -> operand.mayMatch(bounds))
                    : operands.stream().anyMatch(operand -> operand.mayMatch(bounds));
        }

        @Override
        public IntPredicate on(Function<String, HostColumn> columns) {
            List<IntPredicate> tests =
                    operands.stream().map(operand -> operand.on(columns)).toList();
            return row -> {
                for (IntPredicate test : tests) {
                    if (test.test(row) != all) {
                        return !all;
                    }
                }
                return all;
            };
        }
    }

    /** See {@link Condition.NullTest}. */
    record BoundNullTest(Condition.NullTest test) implements RowFilter {
        @Override
        public boolean mayMatch(Function<String, Bounds> bounds) {
            Bounds known = bounds.apply(test.column());
            return test.wantsNull() ? known.mayBeNull() : known.mayHaveValue();
        }

        @Override
        public IntPredicate on(Function<String, HostColumn> columns) {
            HostColumn column = columns.apply(test.column());
            return row -> column.isNull(row) == test.wantsNull();
        }
    }

    /** See {@link Condition.ValueTest}. */
    record BoundValueTest(Condition.ValueTest test) implements RowFilter {
        @Override
        public boolean mayMatch(Function<String, Bounds> bounds) {
            Bounds known = bounds.apply(test.column());
            return known.mayHaveValue() || (known.mayBeNull() && test.nullMayMatch());
        }

        @Override
        public IntPredicate on(Function<String, HostColumn> columns) {
            HostColumn column = columns.apply(test.column());
            return row -> test.nullMayMatch() || !column.isNull(row);
        }
    }

    /** See {@link Condition.Compare}. */
    record BoundCompare(Condition.Compare test, Comparisons.Comparison comparison) implements RowFilter {
        @Override
        public boolean mayMatch(Function<String, Bounds> bounds) {
            Bounds known = bounds.apply(test.column());
            HostColumn limits = known.limits();
            return known.mayHaveValue()
                    && allows(
                            limits == null || known.min() < 0 ? -1 : comparison.at(limits, known.min()),
                            limits == null || known.max() < 0 ? 1 : comparison.at(limits, known.max()));
        }

        private boolean allows(int lowest, int highest) {
            return (test.less() && lowest < 0)
                    || (test.greater() && highest > 0)
                    || (test.equal() && lowest <= 0 && highest >= 0);
        }

        @Override
        public IntPredicate on(Function<String, HostColumn> columns) {
            HostColumn column = columns.apply(test.column());
            return row -> {
                if (column.isNull(row)) {
                    return false;
                }
                int sign = comparison.at(column, row);
                return allows(sign, sign);
            };
        }
    }

    /** Whether a column has one of some values, or with {@code wanted} false none of them, by binary search. */
    record Membership(String column, List<Comparisons.Comparison> values, boolean wanted) implements RowFilter {
        @Override
        public boolean mayMatch(Function<String, Bounds> bounds) {
            Bounds known = bounds.apply(column);
            HostColumn limits = known.limits();
            if (!known.mayHaveValue() || limits == null) {
                return known.mayHaveValue();
            }
            int first = known.min() < 0 ? 0 : firstNotBelow(limits, known.min());
            if (first == values.size()) {
                return !wanted;
            }
            int lowest = known.min() < 0 ? -1 : values.get(first).at(limits, known.min());
            int highest = known.max() < 0 ? 1 : values.get(first).at(limits, known.max());
            return wanted ? highest >= 0 : lowest != 0 || highest != 0;
        }

        @Override
        public IntPredicate on(Function<String, HostColumn> columns) {
            HostColumn tested = columns.apply(column);
            return row -> !tested.isNull(row) && contains(tested, row) == wanted;
        }

        private boolean contains(HostColumn tested, int row) {
            int first = firstNotBelow(tested, row);
            return first < values.size() && values.get(first).at(tested, row) == 0;
        }

        private int firstNotBelow(HostColumn tested, int row) {
            int low = 0;
            for (int high = values.size(); low < high; ) {
                int middle = (low + high) >>> 1;
                if (values.get(middle).at(tested, row) > 0) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }
    }
}
