package dev.reactorgpu.io.internal.filter;

import dev.reactorgpu.internal.host.HostColumn;
import dev.reactorgpu.internal.host.RowRanges;
import dev.reactorgpu.internal.host.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** A condition whose columns and values have been checked against a schema. Thread-safe. */
public sealed interface RowFilter {
    /** Returns false only if no row within the bounds can match. */
    boolean mayMatch(Function<String, Bounds> bounds);

    IntPredicate on(Function<String, HostColumn> columns);

    Stream<ColumnTest> tests();

    /** Its outcome, given that of each test. */
    boolean holds(Predicate<ColumnTest> outcomes);

    /** The rows among {@code all} that may match, given those that may pass each test. */
    RowRanges rows(RowRanges all, Function<ColumnTest, RowRanges> candidates);

    /** A filter that is not made of others. */
    sealed interface ColumnTest extends RowFilter {
        String column();

        /** Whether a closer look than these bounds may rule out many rows. Nulls count only for a test of nulls. */
        boolean mayReject(Bounds known);

        /** If there are any, each row that passes equals one of these literals. */
        default List<Object> soughtValues() {
            return List.of();
        }

        /** For rows that have only these values, which are not null, or with {@code orNull} none. */
        default boolean mayMatchAnyOf(HostColumn values, boolean orNull) {
            return IntStream.range(0, values.length()).anyMatch(on(name -> values));
        }

        @Override
        default Stream<ColumnTest> tests() {
            return Stream.of(this);
        }

        @Override
        default boolean holds(Predicate<ColumnTest> outcomes) {
            return outcomes.test(this);
        }

        @Override
        default RowRanges rows(RowRanges all, Function<ColumnTest, RowRanges> candidates) {
            return candidates.apply(this);
        }
    }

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
                    values,
                    Comparisons.ascending(schema.getFields().get(Types.indexOf(schema, column)), values),
                    !all)));
            return new BoundJunction(all, operands);
        }

        @Override
        public boolean mayMatch(Function<String, Bounds> bounds) {
            return holds(test -> test.mayMatch(bounds));
        }

        @Override
        public Stream<ColumnTest> tests() {
            return operands.stream().flatMap(RowFilter::tests);
        }

        @Override
        public boolean holds(Predicate<ColumnTest> outcomes) {
            return all
                    ? operands.stream().allMatch(operand -> operand.holds(outcomes))
                    : operands.stream().anyMatch(operand -> operand.holds(outcomes));
        }

        @Override
        public RowRanges rows(RowRanges everyRow, Function<ColumnTest, RowRanges> candidates) {
            Stream<RowRanges> each = operands.stream().map(operand -> operand.rows(everyRow, candidates));
            return all ? each.reduce(everyRow, RowSets::intersection) : each.reduce(new RowRanges(), RowSets::union);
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
    record BoundNullTest(Condition.NullTest test) implements ColumnTest {
        @Override
        public String column() {
            return test.column();
        }

        @Override
        public boolean mayReject(Bounds known) {
            return test.wantsNull() ? known.mayHaveValue() : known.mayBeNull();
        }

        @Override
        public boolean mayMatchAnyOf(HostColumn values, boolean orNull) {
            return test.wantsNull() ? orNull : values.length() > 0;
        }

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
    record BoundValueTest(Condition.ValueTest test) implements ColumnTest {
        @Override
        public String column() {
            return test.column();
        }

        @Override
        public boolean mayReject(Bounds known) {
            return true;
        }

        @Override
        public boolean mayMatchAnyOf(HostColumn values, boolean orNull) {
            return (orNull && test.nullMayMatch())
                    || (values.length() > 0 && test.anyMayMatch().test(values));
        }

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
    record BoundCompare(Condition.Compare test, Comparisons.Comparison comparison) implements ColumnTest {
        @Override
        public String column() {
            return test.column();
        }

        @Override
        public boolean mayReject(Bounds known) {
            Condition.Compare opposite =
                    new Condition.Compare(test.column(), !test.less(), !test.equal(), !test.greater(), test.value());
            return new BoundCompare(opposite, comparison).mayMatch(name -> known);
        }

        @Override
        public List<Object> soughtValues() {
            return test.less() || test.greater() ? List.of() : List.of(test.value());
        }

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
    record Membership(String column, List<Object> literals, List<Comparisons.Comparison> values, boolean wanted)
            implements ColumnTest {
        @Override
        public boolean mayReject(Bounds known) {
            return new Membership(column, literals, values, !wanted).mayMatch(name -> known);
        }

        @Override
        public List<Object> soughtValues() {
            return wanted ? literals : List.of();
        }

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
