package dev.reactorgpu.ops;

import static dev.reactorgpu.ops.Expr.col;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.ArrowTypes;
import dev.reactorgpu.BackendKind;
import dev.reactorgpu.internal.util.XxHash64;
import dev.reactorgpu.testing.Fields;
import dev.reactorgpu.testing.OnBothBackends;
import java.math.BigDecimal;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** The values are those of the xxHash library, version 0.8.1, for the byte forms in the manual. They must never change. */
class HashTest {
    private static final long OF_ZERO = 3803688792395291579L;
    private static final long OF_ONE = -6977822845260490347L;
    private static final long OF_MINUS_42 = -3046064560549096460L;
    private static final long OF_SMALLEST = 4558309869707674848L;
    private static final long OF_NAN = -1608435290960942420L;
    private static final long OF_MINUS_A_DAY = -4690856485854161519L;
    private static final long OF_ABC = 4952883123889572249L;
    private static final long OF_MINUS_1_5 = -6130365915184956264L;

    private record Case(ArrowType type, Object value, long hash) {}

    private static final List<Case> CASES = List.of(
            new Case(ArrowTypes.STRING, "", -1205034819632174695L),
            new Case(ArrowTypes.STRING, "abc", OF_ABC),
            new Case(ArrowTypes.STRING, "Straße 😀 ".repeat(7), -5218416027975145158L),
            new Case(ArrowTypes.BINARY, "616263", OF_ABC),
            new Case(new ArrowType.FixedSizeBinary(2), "ff00", 2533893608011672562L),
            new Case(ArrowTypes.BOOL, false, OF_ZERO),
            new Case(ArrowTypes.BOOL, true, OF_ONE),
            new Case(ArrowTypes.INT8, -42L, OF_MINUS_42),
            new Case(ArrowTypes.INT32, -42L, OF_MINUS_42),
            new Case(ArrowTypes.INT64, Long.MIN_VALUE, OF_SMALLEST),
            new Case(new ArrowType.Int(64, false), 1L, OF_ONE),
            new Case(new ArrowType.Int(64, false), -1L, -2828318297218050892L),
            new Case(ArrowTypes.decimal(9, 2), new BigDecimal("-42.00"), OF_MINUS_42),
            new Case(ArrowTypes.decimal(9, 2), new BigDecimal("0.00"), OF_ZERO),
            new Case(ArrowTypes.decimal(9, 2), new BigDecimal("-1.50"), OF_MINUS_1_5),
            new Case(ArrowTypes.decimal(38, 30), new BigDecimal("-1.5").setScale(30), OF_MINUS_1_5),
            new Case(ArrowTypes.FLOAT32, 1.5f, 5329932555030153977L),
            new Case(ArrowTypes.FLOAT32, Float.NaN, OF_NAN),
            new Case(ArrowTypes.FLOAT64, Double.longBitsToDouble(-1), OF_NAN),
            new Case(ArrowTypes.FLOAT64, -0.0, OF_ZERO),
            new Case(ArrowTypes.FLOAT64, -0x1p63, OF_SMALLEST),
            new Case(ArrowTypes.FLOAT64, 0x1p63, -8819689578247057779L),
            new Case(ArrowTypes.DATE, -1L, OF_MINUS_A_DAY),
            new Case(ArrowTypes.TIMESTAMP, Long.MAX_VALUE, 1320523305971558258L),
            new Case(new ArrowType.Timestamp(TimeUnit.MILLISECOND, "Asia/Tokyo"), -86_400_000L, OF_MINUS_A_DAY),
            new Case(new ArrowType.Duration(TimeUnit.SECOND), -86_400L, OF_MINUS_A_DAY));

    @OnBothBackends
    void everyTypeHasItsPinnedHash(BackendKind kind) {
        Schema schema = new Schema(IntStream.range(0, CASES.size())
                .mapToObj(i -> Fields.field("c" + i, CASES.get(i).type))
                .toList());
        List<Object> nulls = Collections.nCopies(CASES.size(), null);
        Expr[] hashes = schema.getFields().stream()
                .map(field -> col(field.getName()).hash())
                .toArray(Expr[]::new);
        try (Fixture f = Fixture.open(kind)) {
            Frame frame =
                    f.frame(schema, List.of(CASES.stream().map(Case::value).toList(), nulls));
            assertThat(f.rows(frame.select(hashes)))
                    .containsExactly(CASES.stream().<Object>map(Case::hash).toList(), nulls);
        }
    }

    @OnBothBackends
    void textOfEverySizeIsHashedWhole(BackendKind kind) {
        List<String> texts = IntStream.range(0, 100)
                .mapToObj("äbcdefg€ij".repeat(10)::substring)
                .toList();
        try (Fixture f = Fixture.open(kind)) {
            assertThat(f.values(f.column(Fields.STRING, texts.toArray()), col("x").hash()))
                    .isEqualTo(texts.stream()
                            .map(text -> XxHash64.of(text.getBytes(UTF_8), 0))
                            .toList());
        }
    }

    @Test
    void theSeedIsThatOfXxh64() {
        assertThat(XxHash64.of("Straße 😀 ".repeat(7).getBytes(UTF_8), 7)).isEqualTo(-7552189114659140606L);
        assertThat(XxHash64.of(new byte[] {1, 0, 0, 0, 0, 0, 0, 0}, 7)).isEqualTo(4957705028731227720L);
    }
}
