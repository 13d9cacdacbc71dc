package dev.reactorgpu.examples.manual;

import static dev.reactorgpu.test.TestTables.assertRowsInAnyOrder;
import static dev.reactorgpu.test.TestTables.tables;

import dev.reactorgpu.ArrowFunction;
import dev.reactorgpu.GpuContext;
import dev.reactorgpu.ops.Frame;
import dev.reactorgpu.test.GpuExtension;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The function over groups that the manual quotes. */
@ExtendWith(GpuExtension.class)
class GroupsTest {
    record Sale(String shop, long amount) {}

    @Test
    void eachSaleIsComparedWithItsShopsMedian(GpuContext gpu) {
        Frame sales = Frame.from(
                tables(gpu, new Sale("north", 9), new Sale("south", 500), new Sale("north", 1), new Sale("north", 4)));
        Schema output = sales.schema().block();

        ArrowFunction minusMedian = (group, step) -> {
            BigIntVector amount = (BigIntVector) group.getVector("amount");
            int rows = group.getRowCount();
            long median =
                    IntStream.range(0, rows).mapToLong(amount::get).sorted().toArray()[rows / 2];
            for (int row = 0; row < rows; row++) {
                amount.set(row, amount.get(row) - median);
            }
            return group;
        };
        Frame centred = sales.groupBy("shop").mapGroups(output, () -> minusMedian);

        assertRowsInAnyOrder(
                centred.toFlux(gpu),
                new Sale("north", 5),
                new Sale("north", -3),
                new Sale("north", 0),
                new Sale("south", 0));
    }
}
