package dev.reactorgpu.jmh.suite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.reactorgpu.Row;
import dev.reactorgpu.internal.host.Types;
import dev.reactorgpu.testing.Fields;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

class AnswerTest {
    @Test
    void timesAreSummedUpByMedianAndGeometricMean() {
        assertThat(Timings.median(new double[] {9, 1, 2})).isEqualTo(2);
        assertThat(Timings.median(new double[] {9, 1, 2, 4})).isEqualTo(3);
        assertThat(Timings.geometricMean(List.of(1.0, 100.0))).isCloseTo(10, within(1e-9));
    }

    @Test
    void aDifferenceIsFoundUnlessRowsOnlyTie() {
        Schema schema = Fields.schema(Fields.field("rank", Fields.INT64), Fields.field("price", Types.decimal(9, 2)));
        BiFunction<Long, String, Row> row = (rank, price) -> new Row(schema, List.of(rank, new BigDecimal(price)));
        List<Row> rows = List.of(row.apply(1L, "5.00"), row.apply(1L, "6.00"), row.apply(2L, "0.33333333"));
        Function<String, Optional<String>> against = text -> new Answer(Stream.of(text.split(";"))
                        .map(line -> List.of(line.split(",")))
                        .toList())
                .difference(rows, List.of("rank"));
        assertThat(against.apply("1,6;1,5;2,0.333333333333")).isEmpty();
        for (String wrong : List.of(
                "1,5;1,6",
                "1,5;1,5;2,0.33",
                "1,5;1,6.001;2,0.33",
                "2,0.33;1,5;1,6",
                "1,5;1,6;2,0.33333334",
                "1,5;1,6;2,null")) {
            assertThat(against.apply(wrong)).as(wrong).isPresent();
        }
    }

    @Test
    void floatsMayDifferOnlyInTheirLastDigits() {
        Schema schema = Fields.schema(Fields.field("total", Fields.FLOAT64));
        Function<String, Optional<String>> against = text ->
                new Answer(List.of(List.of(text))).difference(List.of(new Row(schema, List.of(0.1 + 0.2))), List.of());
        assertThat(against.apply("0.3")).isEmpty();
        assertThat(against.apply("0.3000001")).isPresent();
        assertThat(against.apply("null")).isPresent();
    }
}
