package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Aggregate.count;
import static dev.reactorgpu.ops.Aggregate.max;
import static dev.reactorgpu.ops.Aggregate.min;
import static dev.reactorgpu.ops.Aggregate.sum;
import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.row;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.ops.internal.expr.ValueType;
import dev.reactorgpu.ops.internal.expr.ValueType.Kind;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import dev.reactorgpu.testing.RandomTables;
import dev.reactorgpu.testing.Rig;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** On the GPU, where there are more reductions than a generated kernel takes, up to 4,096 groups of narrow values have kernels of their own, and cuDF reduces the rest. */
class FewGroupsTest {
    private static final long ROWS = 30_000;

    @OnBothBackends
    void bothSidesOfTheLimitMatchPlainJava(BackendKind kind) {
        Expr value = Expr.when(col("n").mod(3).eq(0), null, col("n").minus(ROWS / 2));
        Aggregate[] calls = Stream.concat(
                        Stream.of(count(value), sum(value), min(value), max(value), sum(value.times(0.5))),
                        IntStream.range(0, 24).mapToObj(i -> max(col("n").plus(i))))
                .toArray(Aggregate[]::new);
        try (Fixture f = Fixture.open(kind)) {
            for (long groups : List.of(1, 2, 33, 4_096, 4_097, 30_000)) {
                Frame frame = f.numbers(ROWS, (int) ROWS)
                        .groupBy(col("n").mod(groups).as("k"))
                        .aggregate(calls)
                        .sort(col("k").asc());
                assertThat(f.rows(frame).stream().map(row -> row.subList(0, 6)).toList())
                        .isEqualTo(LongStream.range(0, groups)
                                .mapToObj(key -> expected(key, groups))
                                .toList());
            }
        }
    }

    private static List<Object> expected(long key, long groups) {
        LongSummaryStatistics values = LongStream.iterate(key, n -> n < ROWS, n -> n + groups)
                .filter(n -> n % 3 != 0)
                .map(n -> n - ROWS / 2)
                .summaryStatistics();
        return values.getCount() == 0
                ? row(key, 0L, null, null, null, null)
                : row(key, values.getCount(), values.getSum(), values.getMin(), values.getMax(), values.getSum() * 0.5);
    }

    @Test
    void theGpuAgreesWithTheHostOnEveryTypeOfKeyAndValue() {
        Rig.assumeGpu();
        assertThat(byEveryType(BackendKind.GPU)).isEqualTo(byEveryType(BackendKind.CPU));
    }

    private static List<Set<List<Object>>> byEveryType(BackendKind kind) {
        Schema schema = new Schema(RandomTables.SCALARS.stream()
                .filter(type -> ValueType.of(type).isComparable())
                .map(type -> Fields.field(type.toString(), type))
                .toList());
        List<String> names = schema.getFields().stream().map(Field::getName).toList();
        Aggregate[] calls = schema.getFields().stream()
                .flatMap(field -> isNarrow(ValueType.of(field))
                        ? Stream.of(min(field.getName()), max(field.getName()))
                        : Stream.of(count(field.getName())))
                .toArray(Aggregate[]::new);
        try (Fixture f = Fixture.open(kind)) {
            Frame rows = f.frame(schema, new RandomTables(4).rows(schema, 2_500));
            return names.stream()
                    .filter(key -> !key.startsWith("Float"))
                    .map(key -> Set.copyOf(f.rows(rows.groupBy(key).aggregate(calls))))
                    .toList();
        }
    }

    /** Those that need no kernel to be compiled. */
    private static boolean isNarrow(ValueType type) {
        return type.width() > 0
                && type.width() <= (type.isUnsigned() ? 4 : 8)
                && !type.is(Kind.FLOAT)
                && !type.is(Kind.BOOL);
    }
}
