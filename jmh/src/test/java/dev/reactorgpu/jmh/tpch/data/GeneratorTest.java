package dev.reactorgpu.jmh.tpch.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.reactorgpu.BackendKind;
import dev.reactorgpu.testing.Rig;
import io.trino.tpch.TpchTable;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GeneratorTest {
    @ParameterizedTest
    @CsvSource({"0.01, 1501", "100, 500"})
    void theColumnsEqualTheLibrarysRows(double scale, int keysInPart) {
        try (Rig rig = Rig.open(BackendKind.CPU)) {
            Generator generator = new Generator(scale, rig.gpu, keysInPart);
            for (TpchTable<?> table : List.of(TpchTable.LINE_ITEM, TpchTable.ORDERS, TpchTable.PART_SUPPLIER)) {
                Generator.Parts ours = generator.parts(table);
                Generator.Parts theirs = generator.byRows(table, ours.count());
                IntStream.of(1, ours.count() / 2, ours.count())
                        .forEach(part -> assertThat(rig.rows(ours.make().apply(part)))
                                .isNotEmpty()
                                .isEqualTo(rig.rows(theirs.make().apply(part))));
            }
        }
    }
}
