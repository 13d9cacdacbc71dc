package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static dev.reactorgpu.testing.Fields.INT64;
import static dev.reactorgpu.testing.Fields.field;
import static dev.reactorgpu.testing.Fields.listOf;
import static dev.reactorgpu.testing.Fields.row;
import static dev.reactorgpu.testing.Fields.schema;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.util.XxHash64;
import dev.reactorgpu.testing.OnBothBackends;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.stream.LongStream;

class SampleTest {
    private static final int ROWS = 8000;
    private static final Expr N = col("n");

    private static List<Long> sorted(Fixture f, Frame frame) {
        return f.rows(frame).stream().map(row -> (Long) row.get(0)).sorted().toList();
    }

    private static long hash(long value, long seed) {
        return XxHash64.of(
                ByteBuffer.allocate(Long.BYTES)
                        .order(ByteOrder.LITTLE_ENDIAN)
                        .putLong(value)
                        .array(),
                seed);
    }

    /** A sample that was drawn once must be the same in every release, so this spells out the draws. Half of them are negative. */
    @OnBothBackends
    void theRowsDependOnlyOnTheirValuesAndTheSeed(BackendKind kind) {
        List<Long> byKey = LongStream.range(0, ROWS)
                .filter(n -> hash(hash(n, 0), 42) < 0)
                .boxed()
                .toList();
        List<Long> byCopy = LongStream.range(0, ROWS)
                .filter(n -> hash(n / 3 + 1, hash(hash(n % 3, 0), 42)) < 0)
                .map(n -> n % 3)
                .sorted()
                .boxed()
                .toList();
        try (Fixture f = Fixture.tiny(kind, 96 * 1024, backend -> backend)) {
            for (Frame rows : List.of(
                    f.numbers(ROWS, 1000), f.numbers(ROWS, 250).sort(N.desc()).rebatch(777))) {
                assertThat(sorted(f, rows.sample(0.5, 42, "n"))).isEqualTo(byKey);
                assertThat(sorted(f, rows.select(N.mod(3)).sample(0.5, 42))).isEqualTo(byCopy);
            }
            assertThat(f.strategy("Sort")).contains("external");
            assertThat(sorted(f, f.numbers(ROWS, 1000).sample(0.5, 43, "n"))).isNotEqualTo(byKey);
        }
    }

    @OnBothBackends
    void thePartsOfASplitAreDisjointCompleteAndInProportion(BackendKind kind) {
        try (Fixture f = Fixture.open(kind)) {
            Frame rows = f.numbers(ROWS, 1000);
            for (String[] keys : List.of(new String[0], new String[] {"n"})) {
                double[] weights = {1, 0, 6, 3, 0};
                List<List<Long>> parts = rows.split(weights, 5, keys).stream()
                        .map(part -> sorted(f, part))
                        .toList();
                assertThat(parts.stream().flatMap(List::stream).sorted()).isEqualTo(sorted(f, rows));
                for (int i = 0; i < weights.length; i++) {
                    double share = weights[i] / 10;
                    assertThat((double) parts.get(i).size())
                            .isCloseTo(share * ROWS, within(4 * Math.sqrt(ROWS * share * (1 - share))));
                }
                assertThat(sorted(f, rows.sample(0.1, 5, keys))).isEqualTo(parts.get(0));
                assertThat(f.rows(rows.sample(0, 5, keys))).isEmpty();
                assertThat(f.rows(rows.sample(1, 5, keys))).hasSize(ROWS);
            }
        }
    }

    @OnBothBackends
    void rowsWithEqualKeysStayTogetherAndInOrderWithTheirNestedColumns(BackendKind kind) {
        List<List<Object>> rows = LongStream.range(0, 600)
                .mapToObj(n -> row(n % 100 == 0 ? null : n % 100, List.of(n)))
                .toList();
        try (Fixture f = Fixture.open(kind)) {
            List<List<Object>> kept = f.rows(f.frame(schema(field("user", INT64), listOf("l", INT64)), rows)
                    .sample(0.3, 1, "user"));
            List<Object> users = kept.stream().map(row -> row.get(0)).distinct().toList();
            assertThat(users).hasSizeBetween(15, 45);
            assertThat(kept)
                    .isEqualTo(rows.stream()
                            .filter(row -> users.contains(row.get(0)))
                            .toList());
        }
    }
}
